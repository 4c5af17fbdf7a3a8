#include "interconnect/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/text.hpp"

namespace nodebench::interconnect {
namespace {

int distance_to_fabric(const Topology& topology, int cpu) {
  IdSet local;
  for (const Adapter& adapter : topology.adapters) {
    if (adapter.is_fabric) local |= adapter.cpus;
  }
  return topology.distance(cpu, local);
}

}  // namespace

int Layout::speaker_of(const Host& host) const {
  return std::ranges::min(host.ranks, {}, [&](int rank) { return adapter_distances[rank]; });
}

std::string Layout::name_of(int rank) const {
  return fmt::format("rank {} ({})", rank, host_of(rank).name);
}

std::vector<Host> group_by_host(const std::vector<RankPlace>& ranks) {
  std::vector<Host> hosts;
  std::map<std::string_view, std::size_t> indices;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    const auto [entry, is_new] = indices.try_emplace(ranks[rank].host, hosts.size());
    if (is_new) hosts.push_back({ranks[rank].host, {}});
    hosts[entry->second].ranks.push_back(rank);
  }
  return hosts;
}

Layout gather_layout(const Setup& setup) {
  Layout layout{.hosts = group_by_host(setup.ranks)};
  const auto host =
      std::ranges::find(layout.hosts, setup.ranks[setup.world->rank()].host, &Host::name);
  const IdSet cpus = setup.one_core.placement.cpus;
  const Location here = locate(static_cast<int>(host - layout.hosts.begin()), setup.topology, cpus);

  const std::string text =
      fmt::format("{} {} {}", format_ids(cpus), distance_to_fabric(setup.topology, cpus.front()),
                  fmt::join(here, " "));
  for (const std::string& theirs : setup.world->all_gather(text)) {
    const std::vector<std::string> words = split(theirs, " ");
    layout.cpus.push_back(parse_id_set(words[0]));

    layout.adapter_distances.push_back(std::stoi(words[1]));
    Location& location = layout.locations.emplace_back();
    for (std::size_t i = 2; i < words.size(); ++i) location.push_back(std::stoi(words[i]));
  }
  return layout;
}

std::optional<Warning> warn_of_uneven_ranks(const std::vector<Host>& hosts) {
  std::map<std::size_t, std::vector<std::string>, std::greater<>> by_count;
  for (const Host& host : hosts) by_count[host.ranks.size()].push_back(host.name);
  if (by_count.size() == 1) return {};
  std::vector<std::string> parts;
  for (const auto& [count, names] : by_count) {
    const std::string others =
        names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
    parts.push_back(fmt::format("{} on {}{}", count, names.front(), others));
  }
  return Warning{"uneven_ranks",
                 fmt::format("the hosts have different numbers of ranks ({}), which skews the "
                             "collectives and the message rate; use `srun --ntasks-per-node N` or "
                             "`mpirun --map-by ppr:N:node`",
                             fmt::join(parts, ", "))};
}

}  // namespace nodebench::interconnect
