#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/flags.hpp"
#include "harness/setup.hpp"

namespace nodebench {

enum class Format { console, json, csv };

/// The flags that every suite takes.
struct Options {
  SetupOptions setup{};
  std::optional<std::string> topology_file{};
  bool plan = false;
  bool list = false;
  bool counters = false;
  std::optional<std::string> filter{};
  int repetitions = 5;
  double min_time = 0.1;
  Format format = Format::console;
  std::optional<std::string> out{};
  Format out_format = Format::json;
  std::string label{};
  std::map<std::string, std::string> tags{};
};

/// Those that decide the Setup or mark the run, which node_topo takes too.
Flags setup_flags(Options& options);

/// All of them.
Flags suite_flags(Options& options, const std::string& repetitions_alias);

/// The Setup on this machine, or on the one of --topology. Collective over `world`.
Setup discover_setup(const Options& options, World& world);

}  // namespace nodebench
