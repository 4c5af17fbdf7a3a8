#pragma once

#include <string>

#include "analysis/compare/comparison.hpp"
#include "views/page.hpp"

namespace nodebench {

/// For people: the tables, the scores, and where each figure is from.
std::string format_comparison(const Comparison& comparison, Page::Style style);

/// A row for each line and operand, and one for each score.
std::string format_comparison_csv(const Comparison& comparison);

std::string format_comparison_json(const Comparison& comparison);

}  // namespace nodebench
