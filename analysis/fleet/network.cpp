#include "analysis/fleet/network.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace nodebench::fleet {

HeadlineKind network_headline() {
  return {.key = "network.bandwidth",
          .title = "network, both ways",
          .reach = Reach::ranks,
          .metric = metrics::bandwidth};
}

Group judge_network(std::vector<Node> hosts, double threshold) {
  Group group{.hardware = "their network links",
              .nodes = latest_of_hosts(std::move(hosts)),
              .is_network = true};
  judge(group, {network_headline()}, threshold);
  return group;
}

void read_matrix(const Json& ours, Node& file) {
  std::map<std::string, Node> hosts;
  std::map<std::string, std::vector<double>> rates;
  const auto host = [&](const std::string& name) -> Node& {
    return hosts.try_emplace(name, Node{.file = file.file, .host = name, .time = file.time})
        .first->second;
  };
  const Json surveys = ours.value("/mpi/matrix"_json_pointer, Json::object());
  for (const auto& [quantity, survey] : surveys.items()) {
    for (const Json& name : survey.at("slow_hosts"))
      host(name).laggards.push_back(fmt::format("all its network links are slow in {}", quantity));
    for (const Json& link : survey.at("slow_links")) {
      file.slow_links.push_back(fmt::format("between {} and {} in {}",
                                            link.at(0).get<std::string>(),
                                            link.at(1).get<std::string>(), quantity));
    }
    if (survey.at("counter") != metrics::bandwidth.counter) continue;
    for (const Json& link : survey.at("links")) {
      const double rate = std::max(1e-12, link.at(2).get<double>() / metrics::bandwidth.divisor);
      for (const int end : {0, 1}) rates[link.at(end)].push_back(rate);
    }
  }
  // A slow adapter slows all of its host's links, and only one of every other host's.
  for (auto& [name, links] : rates) {
    if (links.size() < 2) continue;  // it may be either end's
    std::ranges::sort(links);
    const double usual = links[links.size() / 2];
    host(name).headlines[network_headline().key] = {usual, {{.value = usual}}};
  }
  for (const auto& [name, links] : rates) host(name);
  for (auto& [name, node] : hosts) file.linked_hosts.push_back(std::move(node));
}

}  // namespace nodebench::fleet
