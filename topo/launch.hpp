#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/task.hpp"
#include "topo/id_list.hpp"
#include "topo/topology.hpp"

namespace nodebench {

struct MemoryPolicy {
  enum class Kind { local, bind, interleave, preferred };
  Kind kind = Kind::local;
  IdList nodes{};  ///< empty for `local`
  bool operator==(const MemoryPolicy&) const = default;
};

/// "local", "bind:0-1", ...
std::string to_string(const MemoryPolicy& policy);

/// What `taskset`, `numactl`, `mpirun` or `srun` gave this process: the bound of every placement.
struct Launch {
  IdList cpus{};
  IdList nodes{};  ///< where memory may go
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
