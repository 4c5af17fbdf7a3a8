#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "driver/process.hpp"
#include "driver/run.hpp"
#include "results/manifest.hpp"

namespace nodebench::driver {

/// One process of a round.
struct Invocation {
  const Manifest* suite;
  Names arguments{};
  int ranks = 0;  ///< if an MPI launcher starts it
  std::optional<Reason> skip{};
  std::vector<int> cpus{};  ///< our share, where tasks were left with one mask
};

/// What a process said on stderr, from its first error on if it names one.
std::string last_words(const std::filesystem::path& errors);

/// The JSON that a command prints. Throws what it said if it fails.
Json ask(const Process& process);

/// What `node_topo --json` prints for these options, which it also checks. It alone sees the
/// launcher, whose tasks share the host's memory.
Json describe_node(const RunOptions& options);

/// The chosen suites, each with all its arguments but the output.
std::vector<Invocation> plan_round(const RunOptions& options, const Json& node,
                                   const std::function<bool(const Manifest&)>& is_needed = {});

Process process_of(const Invocation& invocation, const Names& more_arguments);

}  // namespace nodebench::driver
