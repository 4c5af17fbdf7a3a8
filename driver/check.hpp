#pragma once

#include <string>

#include "driver/run.hpp"

namespace nodebench::driver {

struct CheckOptions {
  std::string baseline{};
  double threshold = 0.1;  ///< how much worse than the baseline a figure may be
  int attempts = 3;
  RunOptions run{};  ///< its suites and placement
};

/// `nodebench check`: measures the cases behind the baseline's headlines; returns the exit status.
int check(CheckOptions options);

}  // namespace nodebench::driver
