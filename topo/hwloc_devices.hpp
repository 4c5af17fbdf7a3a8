#pragma once

#include <vector>

#include "topo/topology.hpp"

namespace nodebench {

// The PCI devices of a loaded hwloc topology, as Topology lists them.

std::vector<Gpu> gpus_of(hwloc_topology* machine);
std::vector<Adapter> adapters_of(hwloc_topology* machine);

}  // namespace nodebench
