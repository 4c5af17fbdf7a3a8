#pragma once

#include <filesystem>

#include "common/json.hpp"
#include "topo/placement.hpp"

namespace nodebench {

// The parts of context.nodebench that say where a result comes from. What the machine does not
// tell is null.

/// CPU model, cores, SMT, caches, NUMA nodes, GPUs and network adapters.
Json describe_hardware(const Topology& topology);

/// Governor, turbo, huge pages, kernel, limits and load, as they apply to `cpus`. `root` is where
/// /proc and /sys are found.
Json describe_system(const IdSet& cpus, const std::filesystem::path& root = "/");

/// Compiler, flags and library versions.
Json describe_software();

/// Launcher, Slurm job, CPU mask and memory policy.
Json describe_launch(const Launch& launch);

Json describe_placement(const Placement& placement);

/// `machine`, `system`, `software`, `launch` and `environment` together. The second and the last
/// are left out for a topology that is not this machine's.
Json describe_provenance(const Topology& topology, const Launch& launch);

}  // namespace nodebench
