#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/flags.hpp"
#include "harness/benchmark_flags.hpp"
#include "harness/setup.hpp"

namespace nodebench {

/// The flags that every suite takes.
struct Options {
  SetupOptions setup{};
  std::optional<std::string> topology_file{};
  std::optional<Preset> preset{};
  bool plan = false;
  bool counters = false;
  std::string skip{};  ///< empty: none
  BenchmarkOptions benchmark{};
  std::string label{};
  std::map<std::string, std::string> tags{};
};

/// Those that decide the Setup or mark the run, which node_topo takes too.
Flags setup_flags(Options& options);

/// All of them.
Flags suite_flags(Options& options, const std::string& repetitions_alias);

/// The Setup on this machine, or on the one of --topology. Collective over `world` and `tasks`.
Setup discover_setup(const Options& options, World& world, World* tasks = nullptr);

}  // namespace nodebench
