#pragma once

#include <string>
#include <vector>

#include "results/figure.hpp"

namespace nodebench {

/// One line for each case: its medians with their units, and the spread. Failures follow.
std::string format_table(const std::vector<Figure>& figures);

/// "3.2%", or "-" where one sample gives none.
std::string format_spread(double spread, int samples);

}  // namespace nodebench
