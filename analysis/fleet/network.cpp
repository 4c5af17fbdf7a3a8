#include "analysis/fleet/network.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace nodebench::fleet {
namespace {

Node host_in(const Node& file, const std::string& name, HostLinks links) {
  Node host{.file = file.file, .host = name, .time = file.time};
  for (const std::string& quantity : links.slow_in)
    host.laggards.push_back("all its network links are slow in " + quantity);
  // A slow adapter slows all of its host's links, and only one of every other host's. A lone slow
  // link may be either end's fault.
  if (links.rates.size() < 2) return host;
  std::ranges::sort(links.rates);
  const double usual = links.rates[links.rates.size() / 2];
  host.headlines[network_headline().key] = {usual, {{.value = usual}}};
  return host;
}

}  // namespace

HeadlineKind network_headline() {
  return {.key = "network.bandwidth",
          .title = "network, both ways",
          .reach = Reach::ranks,
          .metric = metrics::bandwidth};
}

Group judge_network(const std::vector<Node>& files, double threshold) {
  std::vector<Node> hosts;
  for (const Node& file : files) {
    for (const auto& [name, links] : file.linked_hosts) hosts.push_back(host_in(file, name, links));
  }
  Group group{.hardware = "their network links",
              .nodes = latest_of_hosts(std::move(hosts)),
              .is_network = true};
  judge(group, {network_headline()}, threshold);
  return group;
}

void read_matrix(const Json& ours, Node& file) {
  const Json surveys = ours.value("/mpi/matrix"_json_pointer, Json::object());
  for (const auto& [quantity, survey] : surveys.items()) {
    for (const Json& name : survey.at("slow_hosts"))
      file.linked_hosts[name].slow_in.push_back(quantity);
    for (const Json& link : survey.at("slow_links")) {
      file.slow_links.push_back(fmt::format("between {} and {} in {}",
                                            link.at(0).get<std::string>(),
                                            link.at(1).get<std::string>(), quantity));
    }
    if (survey.at("counter") != metrics::bandwidth.counter) continue;
    for (const Json& link : survey.at("links")) {
      const double rate = std::max(1e-12, link.at(2).get<double>() / metrics::bandwidth.divisor);
      for (const int end : {0, 1}) file.linked_hosts[link.at(end)].rates.push_back(rate);
    }
  }
}

}  // namespace nodebench::fleet
