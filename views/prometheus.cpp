#include "views/prometheus.hpp"

#include <algorithm>

#include "analysis/compare/inventory.hpp"
#include "common/text.hpp"

namespace nodebench {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : printable_lines(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

/// The samples of each metric must stand together, and no series twice.
class Gauges {
 public:
  void add(const std::string& name, const std::string& help, const Names& labels, double value) {
    auto& [own_help, samples] = gauges_["nodebench_" + name];
    own_help = help;
    samples[fmt::format("{}", fmt::join(labels, ","))] = value;
  }

  std::string text() const {
    std::string text;
    for (const auto& [name, gauge] : gauges_) {
      text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, gauge.first);
      for (const auto& [labels, value] : gauge.second)
        text += fmt::format("{}{{{}}} {}\n", name, labels, value);
    }
    return text;
  }

 private:
  std::map<std::string, std::pair<std::string, std::map<std::string, double>>> gauges_;
};

Names with(Names labels, const Names& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

/// Prometheus counts in bytes and seconds.
void add_headline(const HeadlineKind& kind, const fleet::Reading& reading, const Names& of_node,
                  Gauges& gauges) {
  const bool is_latency = !kind.metric.higher_is_better;
  const std::string name = is_latency ? "latency_seconds" : kind.metric.counter;
  const auto scaled = [&](double value) {
    return is_latency ? value / 1e9 : value * kind.metric.divisor;
  };
  const Names labels = with(of_node, {label("figure", kind.key)});
  gauges.add(name, "A headline figure, on the worst of its parts.", labels, scaled(reading.value));
  for (const Part& part : reading.parts) {
    if (part.name.empty()) continue;
    gauges.add("part_" + name, "A headline figure on one GPU, link, socket or domain.",
               with(labels, {label("part", part.name), label("title", part.title)}),
               scaled(part.value));
  }
}

}  // namespace

std::string format_prometheus(const std::vector<fleet::Node>& nodes, const Manifests& suites) {
  Gauges gauges;
  const std::vector<HeadlineKind> kinds = fleet::kinds_among(nodes, headline_kinds(suites));
  std::map<std::string, int> tasks;
  for (const fleet::Node& node : nodes) ++tasks[node.host];
  for (const fleet::Node& node : nodes) {
    Names labels{label("host", node.host)};
    if (node.facts.contains("label")) labels.push_back(label("label", node.facts.at("label")));
    if (tasks[node.host] > 1) labels.push_back(label("cpus", fact(node.facts, "launch.cpus")));
    const auto add = [&](const char* name, const char* help, auto value) {
      gauges.add(name, help, labels, static_cast<double>(value));
    };
    add("run_timestamp_seconds", "When the run started.", node.time);
    add("partial", "1 if the run was stopped before its end.", node.partial);
    add("failures", "Failed cases and crashed suites.", node.failures.size());
    add("invalid_headlines", "Headlines that are left out since they are invalid.",
        node.invalid.size());
    if (node.facts.contains("gpu.count"))
      add("gpus", "The GPUs that the run saw.", Inventory(node.facts).gpus);
    for (const auto& [key, value] : node.facts) {
      if (key.starts_with("tag."))
        gauges.add("tag_info", "A tag of the run.",
                   with(labels, {label("key", key.substr(4)), label("value", value)}), 1);
    }
    for (const HeadlineKind& kind : kinds) {
      // A sweep that was cut short has a best figure, but not the one that a whole run has.
      if (!node.partial && node.headlines.contains(kind.key))
        add_headline(kind, node.headlines.at(kind.key), labels, gauges);
    }
  }
  return gauges.text();
}

}  // namespace nodebench
