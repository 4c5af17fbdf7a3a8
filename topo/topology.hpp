#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topo/id_list.hpp"

namespace nodebench {

/// A hardware thread. `core`, `l3` and `package` are only labels: equal when the part is shared.
struct Cpu {
  int id = 0;
  int core = 0;
  int l3 = 0;  ///< its outermost cache; its package where no caches are known
  int package = 0;
  int node = 0;  ///< the NUMA node that its first touch fills; -1 if it has no memory of its own
};

/// A data or unified cache.
struct Cache {
  int level = 0;
  std::uint64_t bytes = 0;
  int line_bytes = 0;
  IdList cpus{};
};

struct NumaNode {
  int id = 0;
  std::uint64_t bytes = 0;
  IdList cpus{};       ///< those nearest to it; HBM, CXL and GPU nodes have some too
  std::string kind{};  ///< hwloc's subtype: empty, "MCDRAM", "GPUMemory", ...

  /// Whether host arrays may go here without being asked for.
  bool is_host_memory() const { return bytes > 0 && kind != "GPUMemory"; }
};

/// Like cores of a hybrid processor.
struct CoreKind {
  std::string name;
  IdList cpus;
};

/// An immutable snapshot of a machine, including CPUs that the launcher has not given us.
struct Topology {
  bool live = false;  ///< only this machine's own topology can be bound to
  std::string cpu_model{};
  std::vector<Cpu> cpus{};  ///< neighbours in the hardware are neighbours here
  std::vector<Cache> caches{};
  std::vector<NumaNode> nodes{};
  std::vector<CoreKind> core_kinds{};  ///< the most powerful last; empty unless hybrid
  IdList allowed_cpus{};               ///< what the cpuset cgroup permits
  IdList allowed_nodes{};
  std::uint64_t huge_page_bytes = 0;  ///< of transparent huge pages; 0 when they are off

  const Cpu& cpu(int id) const;
  int count_cores(const IdList& ids) const;
  /// The size of the cache of this level that serves `cpu`; 0 if unknown.
  std::uint64_t cache_bytes(int cpu, int level) const;
  /// The sum of the outermost caches that serve any of `ids`; 0 if unknown.
  std::uint64_t last_level_cache_bytes(const IdList& ids) const;
  /// The longest cache line; 64 if unknown.
  int line_bytes() const;
};

Topology live_topology();
/// From `lstopo machine.xml`. Throws UsageError.
Topology xml_topology(const std::string& path);
/// From an hwloc description such as "pack:2 numa:2 l3:2(size=32MB) core:4 pu:2".
Topology synthetic_topology(const std::string& description);

}  // namespace nodebench
