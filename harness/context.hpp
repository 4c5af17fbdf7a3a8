#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"
#include "harness/options.hpp"

namespace nodebench {

/// The provenance of topo/, with the SIMD targets.
Json describe_setup(const Setup& setup);

/// A result's context before anything is measured: Google Benchmark's keys and `nodebench`.
Json make_context(const std::vector<std::string>& command, const Options& options,
                  const Setup& setup);

}  // namespace nodebench
