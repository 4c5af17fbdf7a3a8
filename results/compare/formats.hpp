#pragma once

#include <string>

#include "results/compare/comparison.hpp"
#include "results/compare/explain.hpp"
#include "results/compare/page.hpp"

namespace nodebench {

/// For people: the tables, the scores, and where each figure is from.
std::string format_comparison(const Comparison& comparison, Page::Style style);

/// A row for each line and operand, and one for each score.
std::string format_comparison_csv(const Comparison& comparison);

std::string format_comparison_json(const Comparison& comparison);

std::string format_explanation_json(const Explanation& explanation);

}  // namespace nodebench
