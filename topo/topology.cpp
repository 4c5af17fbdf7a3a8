#include "topo/topology.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace nodebench {

const Cpu& Topology::cpu(int id) const {
  const auto found = std::ranges::find(cpus, id, &Cpu::id);
  if (found == cpus.end()) throw std::out_of_range(fmt::format("hwloc knows no CPU {}", id));
  return *found;
}

int Topology::count_cores(const IdList& ids) const {
  std::set<int> cores;
  for (const int id : ids) cores.insert(cpu(id).core);
  return static_cast<int>(cores.size());
}

std::uint64_t Topology::cache_bytes(int cpu, int level) const {
  for (const Cache& cache : caches) {
    if (cache.level == level && contains(cache.cpus, cpu)) return cache.bytes;
  }
  return 0;
}

std::uint64_t Topology::last_level_cache_bytes(const IdList& ids) const {
  std::set<const Cache*> in_use;
  for (const int id : ids) {
    const Cache* outermost = nullptr;
    for (const Cache& cache : caches) {
      if (contains(cache.cpus, id) && (!outermost || cache.level > outermost->level)) {
        outermost = &cache;
      }
    }
    if (outermost) in_use.insert(outermost);
  }
  std::uint64_t bytes = 0;
  for (const Cache* cache : in_use) bytes += cache->bytes;
  return bytes;
}

int Topology::line_bytes() const {
  int longest = 0;
  for (const Cache& cache : caches) longest = std::max(longest, cache.line_bytes);
  // Arm firmware often describes no caches, but the processor itself knows its line.
  if (longest == 0 && live) longest = static_cast<int>(sysconf(_SC_LEVEL1_DCACHE_LINESIZE));
  return longest > 0 ? longest : 64;
}

}  // namespace nodebench
