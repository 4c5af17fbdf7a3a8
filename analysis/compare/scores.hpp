#pragma once

#include "analysis/compare/comparison.hpp"

namespace nodebench {

/// Sets `scores` and `boards`, from the lines of headlines or else from those of cases.
void add_scores(Comparison& comparison, bool of_headlines);

}  // namespace nodebench
