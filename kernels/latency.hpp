#pragma once

#include <cstdint>
#include <string>

#include "harness/case.hpp"
#include "kernels/chain.hpp"

namespace nodebench::kernels {

/// A prime, so that whole iterations rarely end where they began, which no loads at all would too.
inline constexpr std::uint64_t loads_per_iteration = 1009;

/// A chain through every line of a footprint, for the latency of caches and memory alone.
struct Chase {
  ChainShape shape;
  std::uint64_t warm_up_loads = 0;

  /// Builds and warms it on the calling thread.
  Chain start(void* memory) const;
};

Chase plan_chase(std::uint64_t bytes, const Topology& topology, int cpu);

/// One core's time for a dependent load from a footprint of `bytes`.
Case latency_case(CaseName name, std::uint64_t bytes, const Topology& topology,
                  const Placement& placement);

}  // namespace nodebench::kernels
