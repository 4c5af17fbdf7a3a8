#include "views/fleet_phrases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench::fleet {

std::string overview(const Fleet& fleet) {
  std::string text =
      fmt::format("{}: {} of hardware, {}", counted(fleet.files, "file"),
                  counted(std::ranges::count(fleet.groups, false, &Group::is_network), "kind"),
                  counted(fleet.bad_hosts.size(), "bad node"));
  std::size_t unjudged = 0;
  for (const Group& group : fleet.groups) unjudged += group.is_judged() ? 0 : group.nodes.size();
  if (unjudged > 0) text += fmt::format(", {} with too few alike", counted(unjudged, "node"));
  std::size_t doubted = 0;
  for (const Group& group : fleet.groups) {
    doubted +=
        std::ranges::count_if(group.nodes, [](const Node& node) { return !node.invalid.empty(); });
  }
  if (doubted > 0) text += fmt::format(", {} with invalid figures", counted(doubted, "node"));
  if (fleet.earlier_files > 0)
    text += fmt::format(", {} of hosts with a newer one", counted(fleet.earlier_files, "file"));
  if (!fleet.left_out.empty())
    text += fmt::format(", {} left out", counted(fleet.left_out.size(), "file"));
  return text + '.';
}

std::string heading(const Group& group) {
  return fmt::format("{}: {}", counted(group.nodes.size(), "node"), group.hardware);
}

std::vector<std::string> gaps(const Group& group) {
  std::map<Names, Names> keys_by_hosts;
  for (const Distribution& figure : group.distributions) {
    if (!figure.missing.empty()) keys_by_hosts[figure.missing].push_back(figure.kind.key);
  }
  Names all;
  for (const auto& [hosts, keys] : keys_by_hosts)
    all.push_back(fmt::format("Not measured on {}: {}.", some_of(hosts, 8), some_of(keys, 4)));
  return all;
}

std::vector<std::string> remarks(const Group& group) {
  std::vector<std::string> all;
  if (!group.is_judged()) {
    std::vector<std::string> hosts;
    hosts.reserve(group.nodes.size());
    for (const Node& node : group.nodes) hosts.push_back(node.host);
    all.push_back(fmt::format(
        "Not judged, which takes {} nodes alike: {}. A node that has lost cores ends up here.",
        least_nodes, some_of(hosts, least_nodes)));
  }
  std::ranges::move(gaps(group), std::back_inserter(all));
  if (!group.typical_file.empty()) all.push_back("Most typical: " + group.typical_file);
  return all;
}

std::string verdict(const Group& group, const Standout& standout) {
  if (!group.nodes[standout.node].failures.empty()) return "failed";
  if (!group.nodes[standout.node].shortfalls.empty()) return "incomplete";
  return group.is_bad(standout) ? "slow" : "fast";
}

std::vector<std::string> findings(const Group& group, const Standout& standout) {
  const Node& node = group.nodes[standout.node];
  Names all = node.failure_phrases();
  all.insert(all.end(), node.shortfalls.begin(), node.shortfalls.end());
  all.insert(all.end(), node.laggards.begin(), node.laggards.end());
  for (const auto& [position, part, gain] : standout.deviations) {
    const Distribution& figure = group.distributions[position];
    all.push_back(part.is_behind && !figure.lags(part)
                      ? format_laggard(figure.kind, part)
                      : fmt::format("{} {} {}{} ({:+.0f}%)", figure.kind.title,
                                    format_number(part.value), figure.kind.metric.unit,
                                    part.name.empty() ? "" : " on " + part.title,
                                    100 * (part.value / figure.centre(part) - 1)));
  }
  return all;
}

std::vector<std::string> describe(const std::vector<Difference>& differences) {
  std::vector<std::string> all;
  all.reserve(differences.size());
  for (const auto& [key, title, value, usual, nodes] : differences) {
    all.push_back(fmt::format("{:.100}: {:.200} ({}; usually {:.200})", title, value,
                              counted(nodes, "node"), usual));
  }
  return all;
}

std::string percent(double part) { return fmt::format("{:.1f}%", 100 * part); }

}  // namespace nodebench::fleet
