#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/suites.hpp"

namespace nodebench::driver {

struct RunOptions {
  std::vector<std::string> command{};  ///< as it is recorded
  Preset preset = Preset::quick;
  std::optional<int> rounds{};
  std::optional<std::string> out{};
  std::vector<std::string> suites{};     ///< none: all
  std::vector<std::string> placement{};  ///< flags for node_topo and every suite
  std::vector<std::string> marks{};      ///< --label and --tag, for every suite
};

/// `nodebench run`: returns the exit status.
int run(const RunOptions& options);

}  // namespace nodebench::driver
