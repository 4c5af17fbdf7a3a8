#pragma once

#include "analysis/explain/explain.hpp"
#include "views/page.hpp"

namespace nodebench {

std::string format_explanation(const Explanation& explanation, Page::Style style);
std::string format_explanation_json(const Explanation& explanation);

/// A column for each of the operands' `names`.
Table table_of(const char* corner, const Names& names,
               const std::vector<SetupDifference>& differences);

}  // namespace nodebench
