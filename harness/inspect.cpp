#include "harness/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "topo/pages.hpp"

namespace nodebench {
namespace {

/// For each node, the largest share of a buffer that belongs there.
std::map<int, double> rightful_shares(const Placement& placement, std::optional<int> thread) {
  std::map<int, double> shares;
  const IdList owners =
      thread && placement.pinned ? IdList{placement.thread_nodes[*thread]} : placement.thread_nodes;
  if (placement.memory.kind == MemoryPolicy::Kind::local && placement.pinned &&
      std::ranges::count(owners, -1) == 0) {
    for (const int node : owners) shares[node] += 1.0 / static_cast<double>(owners.size());
  } else {
    for (const int node : placement.memory_nodes) shares[node] = 1;
  }
  return shares;
}

void inspect_nodes(const Placement& placement, const std::vector<OwnedBuffer>& buffers,
                   Findings& findings) {
  if (placement.memory_nodes.empty()) return;
  double placed = 0;
  double straddling = 0;
  double total = 0;
  for (const auto& [buffer, thread] : buffers) {
    std::map<int, double> rightful = rightful_shares(placement, thread);
    // A huge page that the parts of two nodes share can lie on only one of them.
    if (!thread && buffer->pages() == Pages::huge) {
      straddling += static_cast<double>((rightful.size() - 1) * placement.huge_page_bytes);
    }
    for (const auto& [node, share] : node_shares(*buffer)) {
      if (placement.memory.kind == MemoryPolicy::Kind::bind && !rightful.contains(node)) {
        throw Failure("wrong_placement",
                      fmt::format("memory under the policy {} lies on NUMA node {}",
                                  to_string(placement.memory), node));
      }
      const auto bytes = static_cast<double>(buffer->size());
      placed += std::min(share, rightful[node]) * bytes;
      total += share * bytes;
      findings.counters[fmt::format("node{}_page_share", node)] += share * bytes;
    }
  }
  if (total == 0) return;
  for (auto& [key, bytes] : findings.counters) bytes /= total;
  findings.counters["placed_page_share"] = placed / total;
  if ((placed + straddling) / total < 0.9) {
    findings.warnings.push_back(
        {"misplaced_pages",
         "pages landed away from the NUMA nodes meant for them (see placed_page_share), which "
         "lowers the figures; a node may be full, also of file cache: lower --max-memory"});
  }
}

void inspect_page_size(const Placement& placement, const std::vector<OwnedBuffer>& buffers,
                       Findings& findings) {
  std::vector<const Buffer*> all;
  std::vector<const Buffer*> wanting;
  for (const OwnedBuffer& owned : buffers) {
    all.push_back(owned.buffer);
    if (owned.buffer->pages() == Pages::huge) wanting.push_back(owned.buffer);
  }
  const double share = huge_page_share(all);
  findings.counters["huge_page_share"] = share;
  if (placement.huge_page_bytes == 0 && placement.pages != Pages::small && share == 0) {
    findings.warnings.push_back(
        {"small_pages",
         "transparent huge pages are off, so large footprints pay for page walks; "
         "/sys/kernel/mm/transparent_hugepage/enabled should be madvise or always"});
  } else if (!wanting.empty() && (wanting == all ? share : huge_page_share(wanting)) < 0.5) {
    findings.warnings.push_back(
        {"small_pages",
         "the kernel gave few of the huge pages asked for (see huge_page_share), so large "
         "footprints pay for page walks; memory may be fragmented"});
  }
}

}  // namespace

Findings inspect(const Team& team, const std::vector<OwnedBuffer>& buffers) {
  Findings findings{.thread_cpus = team.seen_cpus()};
  if (buffers.empty()) return findings;
  inspect_nodes(team.placement(), buffers, findings);
  inspect_page_size(team.placement(), buffers, findings);
  return findings;
}

}  // namespace nodebench
