#include "topo/launch.hpp"

#include <numa.h>
#include <numaif.h>

#include <memory>

#include "topo/limits.hpp"

namespace nodebench {
namespace {

/// Nothing where the system call is denied or missing. hwloc would report `preferred` as `bind`.
std::optional<MemoryPolicy> inherited_policy() {
  const std::unique_ptr<bitmask, decltype(&numa_bitmask_free)> mask(numa_allocate_nodemask(),
                                                                    numa_bitmask_free);
  int mode = 0;
  if (get_mempolicy(&mode, mask->maskp, mask->size + 1, nullptr, 0) != 0) return {};
  IdSet nodes;
  for (unsigned node = 0; node < mask->size; ++node) {
    if (numa_bitmask_isbitset(mask.get(), node) != 0) nodes.insert(static_cast<int>(node));
  }
  if (nodes.empty()) return MemoryPolicy{};
  constexpr int weighted_interleave = 6;  // Linux 6.9; older headers lack the name
  mode &= 0xff;                           // the higher bits are flags
  if (mode == MPOL_BIND) return MemoryPolicy{MemoryPolicy::Kind::bind, nodes};
  if (mode == MPOL_INTERLEAVE || mode == weighted_interleave) {
    return MemoryPolicy{MemoryPolicy::Kind::interleave, nodes};
  }
  return MemoryPolicy{MemoryPolicy::Kind::preferred, nodes};
}

std::optional<int> positive(std::optional<int> value) { return value > 0 ? value : std::nullopt; }

}  // namespace

Launch current_launch(const Topology& topology) {
  const std::optional<MemoryPolicy> policy = inherited_policy();
  return {.cpus = cpus_at_start() & topology.allowed_cpus,
          .nodes = topology.allowed_nodes,
          .memory = policy.value_or(MemoryPolicy{}),
          .can_bind_memory = policy && topology.binder.can_bind_memory(),
          .omp_threads = positive(environment_number("OMP_NUM_THREADS")),
          .slurm_cpus_per_task = positive(environment_number("SLURM_CPUS_PER_TASK")),
          .address_space = address_space_left(),
          .task = current_task()};
}

Launch unrestricted_launch(const Topology& topology) {
  return {.cpus = topology.allowed_cpus, .nodes = topology.allowed_nodes};
}

}  // namespace nodebench
