#pragma once

#include <cstdint>
#include <optional>

#include "common/task.hpp"
#include "topo/memory_policy.hpp"
#include "topo/topology.hpp"

namespace nodebench {

/// What `taskset`, `numactl`, `mpirun` or `srun` gave this process: the bound of every placement.
struct Launch {
  IdSet cpus{};
  IdSet nodes{};  ///< where memory may go
  MemoryPolicy memory{};
  bool can_bind_memory = true;  ///< containers often deny the system calls
  std::optional<int> omp_threads{};
  std::optional<int> slurm_cpus_per_task{};
  std::optional<std::uint64_t> address_space{};  ///< what is left of `ulimit -v` or `-d`
  Task task{};
};

/// This process's launch, with the CPU mask as it was before any OpenMP runtime narrowed it.
Launch current_launch(const Topology& topology);

/// All that `topology` allows, for planning on another machine.
Launch unrestricted_launch(const Topology& topology);

}  // namespace nodebench
