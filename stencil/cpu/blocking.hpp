#pragma once

#include <cstddef>

#include "stencil/cpu/shape.hpp"
#include "topo/topology.hpp"

namespace nodebench::stencil::cpu {

/// How a thread suits its sweeps to its caches. Both widths count columns along the fast axis.
struct Blocking {
  /// About so many are taken through all the planes before the next ones, so that the neighbouring
  /// planes are found in cache.
  int width = 0;
  /// ifirst: planes up to this width stay in L2 from their horizontal part to their solves.
  int cached_width = 0;
};

Blocking blocking_for(Order order, int nz, std::size_t value_bytes, const Topology& topology,
                      int cpu);

}  // namespace nodebench::stencil::cpu
