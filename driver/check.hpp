#pragma once

#include <string>

#include "driver/run.hpp"
#include "driver/shared_flags.hpp"

namespace nodebench::driver {

struct CheckOptions {
  std::string baseline{};
  std::string contract{};
  std::vector<std::string> results{};  ///< none: this node is measured
  Format format = Format::table;
  std::optional<double> threshold{};  ///< how much worse than the baseline a figure may be
  int attempts = 3;
  RunOptions run{};  ///< its suites and placement
};

/// `nodebench check`: holds this node or saved results against a contract or a baseline; returns
/// the exit status.
int check(const CheckOptions& options);

}  // namespace nodebench::driver
