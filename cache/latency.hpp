#pragma once

#include <cstdint>
#include <string>

#include "harness/case.hpp"

namespace nodebench::cache {

/// One core's time for a dependent load from a footprint of `bytes`.
Case latency_case(std::string name, std::uint64_t bytes, const Topology& topology,
                  const Placement& placement);

}  // namespace nodebench::cache
