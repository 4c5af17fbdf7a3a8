#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/figure.hpp"
#include "results/time_unit.hpp"

namespace nodebench {

struct TableStyle {
  std::optional<TimeUnit> time_unit{};  ///< none: whichever suits each time
  bool colour = false;
  std::vector<std::string> more_counters{};  ///< to show beside the usual ones
};

/// One line for each case: its medians with their units, and the spread. Failures follow.
std::string format_figures(const std::vector<Figure>& figures, const TableStyle& style = {});

/// "3.2%", or "-" where one sample gives none.
std::string format_spread(double spread, int samples);

}  // namespace nodebench
