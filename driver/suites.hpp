#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "results/case_name.hpp"

namespace nodebench::driver {

enum class Preset { quick, standard, full };

std::string to_string(Preset preset);
int rounds_of(Preset preset);

/// One process of a round.
struct Invocation {
  std::string program;
  std::vector<std::string> arguments{};
  int ranks = 0;  ///< if an MPI launcher starts it
  std::optional<std::string> skip{};
  std::string name = program;  ///< for --suites
};

/// What each round runs. `node` is what `node_topo --json` printed.
std::vector<Invocation> invocations(Preset preset, const Json& node);

/// The `Invocation::name` that measures a case; empty if none does.
std::string suite_of_case(const CaseName& name);

}  // namespace nodebench::driver
