#include "interconnect/distance.hpp"
#include "results/rank_distance.hpp"

#include <algorithm>
#include <map>

namespace nodebench::interconnect {
namespace {

constexpr std::size_t l3_depth = 4;  ///< of a Location that is known down to its L3

/// How many leading labels two ranks at this distance have in common.
std::size_t shared_labels(Distance distance) {
  return l3_depth - static_cast<std::size_t>(distance);
}

/// Compares each rank with the first that has the same `shared` labels: if any two of a group
/// differ in the next label, one of them differs from the first. Ranks need `depth` labels.
template <class Predicate>
std::optional<Pair> find_pair(const std::vector<Location>& ranks, std::size_t shared,
                              std::size_t depth, Predicate suits) {
  std::map<Location, int> firsts;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    Location group = ranks[rank];
    if (group.size() < depth) continue;
    group.resize(shared);
    const int first = firsts.try_emplace(group, rank).first->second;
    if (first != rank && suits(ranks[first], ranks[rank])) return Pair{first, rank};
  }
  return {};
}

}  // namespace

std::string to_string(Distance distance) {
  return std::string(rank_distances[static_cast<std::size_t>(distance)]);
}

Location locate(int host, const Topology& topology, const IdSet& cpus) {
  Location location{host};
  for (const auto part : {&Cpu::package, &Cpu::node, &Cpu::l3, &Cpu::core}) {
    const int label = topology.cpu(cpus.front()).*part;
    if (std::ranges::any_of(cpus, [&](int id) { return topology.cpu(id).*part != label; })) break;
    location.push_back(label);
  }
  return location;
}

std::optional<Distance> distance_between(const Location& a, const Location& b) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  if (shared == l3_depth) return Distance::l3;
  if (shared == std::min(a.size(), b.size())) return {};
  return static_cast<Distance>(l3_depth - shared);
}

std::vector<Pair> pick_pairs(const std::vector<Location>& ranks) {
  std::vector<Pair> pairs;
  const auto add_pair_at = [&](Distance distance) {
    const std::size_t shared = shared_labels(distance);
    const auto pair = find_pair(
        ranks, shared, std::min(shared + 1, l3_depth),
        [&](const Location& a, const Location& b) { return distance_between(a, b) == distance; });
    if (pair) pairs.push_back(*pair);
  };
  for (const Distance distance : {Distance::l3, Distance::numa, Distance::socket, Distance::node}) {
    add_pair_at(distance);
  }
  if (pairs.empty()) {
    const auto any = [](const Location&, const Location&) { return true; };
    if (const auto on_one_host = find_pair(ranks, 1, 1, any)) pairs.push_back(*on_one_host);
  }
  add_pair_at(Distance::network);
  return pairs;
}

}  // namespace nodebench::interconnect
