#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/topology.hpp"

namespace nodebench::interconnect {

/// The nearest thing that two ranks share; `node` is across sockets, `network` across hosts.
enum class Distance { l3, numa, socket, node, network };

std::string to_string(Distance distance);

/// Where a rank runs: labels of its host, socket, NUMA node, L3 and core, in that order. The list
/// ends early at the first of these of which the rank's CPUs span several.
using Location = std::vector<int>;

Location locate(int host, const Topology& topology, const IdSet& cpus);

/// Unknown for ranks that may roam, and for two on one core.
std::optional<Distance> distance_between(const Location& a, const Location& b);

struct Pair {
  int first = 0;
  int second = 0;
  bool operator==(const Pair&) const = default;
};

/// The first pair of ranks at each distance that occurs, nearest first. Where ranks share a host
/// but no distance between them is known, one such pair leads the list.
std::vector<Pair> pick_pairs(const std::vector<Location>& ranks);

}  // namespace nodebench::interconnect
