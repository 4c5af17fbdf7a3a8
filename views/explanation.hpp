#pragma once

#include "analysis/explain/explain.hpp"
#include "views/page.hpp"

namespace nodebench {

std::string format_explanation(const Explanation& explanation, Page::Style style);
std::string format_explanation_json(const Explanation& explanation);

}  // namespace nodebench
