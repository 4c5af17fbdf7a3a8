#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/setup.hpp"
#include "interconnect/distance.hpp"

namespace nodebench::interconnect {

struct Host {
  std::string name;
  IdList ranks;
};

/// Where all the ranks are. Hosts are in the order of their lowest ranks.
struct Layout {
  std::vector<Host> hosts{};
  std::vector<IdSet> cpus{};  ///< for each rank: one CPU if it is pinned

  std::vector<Location> locations{};     ///< for each rank; each starts with an index into `hosts`
  std::vector<int> adapter_distances{};  ///< for each rank: to its host's nearest fabric adapter

  int size() const { return static_cast<int>(locations.size()); }
  const Host& host_of(int rank) const { return hosts[locations[rank].front()]; }
  /// "rank 3 (node2)".
  std::string name_of(int rank) const;
  /// The host's first rank among those nearest to its fabric, which speaks for it to other hosts.
  int speaker_of(const Host& host) const;
};

std::vector<Host> group_by_host(const std::vector<RankPlace>& ranks);

/// Collective. Each rank reads its own topology, since hosts may differ.
Layout gather_layout(const Setup& setup);

std::optional<Warning> warn_of_uneven_ranks(const std::vector<Host>& hosts);

}  // namespace nodebench::interconnect
