// The verdicts within one group.

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/fleet/fleet.hpp"

namespace nodebench::fleet {
namespace {

/// Returns how far the node is from all medians.
double add_deviations(const Group& group, const Node& node, Standout& standout) {
  double distance = 0;
  for (std::size_t d = 0; d < group.distributions.size(); ++d) {
    const Distribution& all = group.distributions[d];
    const auto found = node.headlines.find(all.kind.key);
    if (found == node.headlines.end()) {
      ++distance;
      continue;
    }
    const Part& worst = all.worst(found->second);
    distance += std::abs(all.gain(worst));
    if (all.leads(worst)) standout.deviations.push_back({d, worst, all.gain(worst)});
    for (const Part& part : found->second.parts) {
      // A part that is behind those of its own node needs no others to be held against.
      if (all.lags(part) || part.is_behind)
        standout.deviations.push_back({d, part, all.gain(part)});
    }
  }
  std::ranges::stable_sort(standout.deviations, {}, &Deviation::gain);
  return distance;
}

}  // namespace

bool Group::is_bad(const Standout& standout) const {
  return nodes[standout.node].has_fault() ||
         std::ranges::any_of(standout.deviations, [](const Deviation& one) {
           return one.gain < 0 || one.part.is_behind;
         });
}

bool Group::is_judged(const Node& node) const {
  const auto is_open = [&](const Distribution& figure) {
    return std::ranges::count(figure.missing, node.host) > 0 ||
           (!figure.kind.share.empty() && figure.nodes < least_nodes &&
            node.headlines.contains(figure.kind.key));
  };
  return is_judged() && node.invalid.empty() && std::ranges::none_of(distributions, is_open);
}

void judge(Group& group, const std::vector<HeadlineKind>& kinds, double threshold) {
  group.distributions = distributions_of(group.nodes, kinds, threshold);
  group.standouts.clear();
  double least_distance = std::numeric_limits<double>::infinity();
  for (std::size_t n = 0; n < group.nodes.size(); ++n) {
    const Node& node = group.nodes[n];
    Standout standout{n};
    const double distance = add_deviations(group, node, standout);
    if (!standout.deviations.empty() || node.has_fault()) {
      group.standouts.push_back(std::move(standout));
    } else if (group.is_judged() && !group.is_network && distance < least_distance) {
      least_distance = distance;
      group.typical_file = node.file;
    }
  }
  if (group.standouts.empty()) return;
  UsualSetup usual;
  for (const Node& node : group.nodes) usual.add(node.facts);
  for (Standout& standout : group.standouts)
    standout.differences = usual.differences(group.nodes[standout.node].facts);
  std::ranges::stable_sort(group.standouts, {}, [&](const Standout& standout) {
    return group.nodes[standout.node].has_fault() ? -std::numeric_limits<double>::infinity()
                                                  : standout.deviations[0].gain;
  });
}

}  // namespace nodebench::fleet
