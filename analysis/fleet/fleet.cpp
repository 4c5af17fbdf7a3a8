#include "analysis/fleet/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "results/doubts.hpp"

namespace nodebench::fleet {
namespace {

std::string fact(const Node& node, std::string_view key) {
  const auto found = node.facts.find(key);
  return found == node.facts.end() ? "" : found->second;
}

/// SMT, NUMA nodes and memory are left to the set-up, so that a node with a wrong BIOS setting or a
/// lost DIMM is judged beside its neighbours.
std::string hardware_of(const Node& node) {
  std::string text = fact(node, "machine.cpu_model");
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const auto& [key, noun] :
       {std::pair{"machine.packages", "socket"}, {"machine.cores", "core"}}) {
    const std::string count = fact(node, key);
    if (!count.empty()) add(fmt::format("{} {}{}", count, noun, count == "1" ? "" : "s"));
  }
  const std::string caches = fact(node, "machine.caches");
  if (const std::size_t last = caches.rfind('L'); last != std::string::npos)
    add(caches.substr(last));
  if (const std::string gpu = fact(node, "gpu.name"); !gpu.empty()) {
    add(fmt::format("{} x {}", fact(node, "gpu.count"), gpu));
  }
  return text.empty() ? "hardware not recorded" : text;
}

void add_distributions(Group& group, const std::vector<HeadlineKind>& kinds, double threshold) {
  for (const HeadlineKind& kind : kinds) {
    std::vector<double> values;
    std::vector<std::string> missing;
    for (const Node& node : group.nodes) {
      const auto found = node.headlines.find(kind.key);
      if (found != node.headlines.end()) values.push_back(found->second.value);
      if (found == node.headlines.end() && !node.invalid.contains(kind.key))
        missing.push_back(node.host);
    }
    if (values.empty()) continue;
    group.distributions.push_back(distribution_of(kind, values, threshold));
    if (missing.size() < values.size()) group.distributions.back().missing = std::move(missing);
  }
}

void add_standouts(Group& group) {
  UsualSetup usual;
  for (const Node& node : group.nodes) usual.add(node.facts);
  double least_distance = std::numeric_limits<double>::infinity();
  for (std::size_t n = 0; n < group.nodes.size(); ++n) {
    const Node& node = group.nodes[n];
    Standout standout{n};
    double distance = 0;
    for (std::size_t d = 0; d < group.distributions.size(); ++d) {
      const Distribution& all = group.distributions[d];
      const auto found = node.headlines.find(all.kind.key);
      distance += found == node.headlines.end() ? 1 : std::abs(all.gain(found->second.value));
      if (found == node.headlines.end()) continue;
      const double value = found->second.value;
      if (all.lags(value) || all.leads(value))
        standout.deviations.push_back({d, value, all.gain(value)});
    }
    if (!standout.deviations.empty() || !node.failures.empty()) {
      std::ranges::stable_sort(standout.deviations, {}, &Deviation::gain);
      standout.differences = usual.differences(node.facts);
      group.standouts.push_back(std::move(standout));
    } else if (group.is_judged() && distance < least_distance) {
      least_distance = distance;
      group.typical_file = node.file;
    }
  }
  std::ranges::stable_sort(group.standouts, {}, [&](const Standout& standout) {
    const bool failed = !group.nodes[standout.node].failures.empty();
    return failed ? -std::numeric_limits<double>::infinity() : standout.deviations[0].gain;
  });
}

/// Reading every file whole would take long, so only an accused node is held against its rows.
void judge(Group& group, double threshold, const Loader& loader) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Standout& standout : std::exchange(group.standouts, {})) {
      try {
        group.nodes[standout.node] = checked(group.nodes[standout.node], loader);
      } catch (const UnreadableFile&) {
        continue;  // its stored headlines are all that can be known
      }
    }
    group.distributions.clear();
    add_distributions(group, kinds_among(group.nodes, headline_kinds(*loader.suites)), threshold);
    add_standouts(group);
    if (group.standouts.empty()) return;
  }
}

/// A node that hung or crashed early leaves no file, and only the count of tasks gives it away.
class Attendance {
 public:
  void add(const Node& node) {
    const std::string job = fact(node, "environment.SLURM_JOB_ID");
    const std::string step = fact(node, "environment.SLURM_STEP_ID");
    // The ranks of an MPI suite write one file together; only `nodebench run` has rounds.
    if (job.empty() || step.empty() || fact(node, "rounds").empty()) return;
    Step& known = steps_[job + '.' + step];
    known.tasks = std::strtol(fact(node, "launch.tasks").c_str(), nullptr, 10);
    ++known.files;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> all;
    for (const auto& [name, step] : steps_) {
      if (step.files >= step.tasks) continue;
      all.push_back(
          fmt::format("Slurm step {} had {} tasks, and {} of them left no readable file here.",
                      name, step.tasks, step.tasks - step.files));
    }
    return all;
  }

 private:
  struct Step {
    long tasks = 0;
    long files = 0;
  };
  std::map<std::string, Step> steps_;
};

/// Nodes that all got one core agree well, and that says little of them.
void note_parts(const Group& group, std::vector<std::string>& notes) {
  const auto is_part = [](const Node& node) { return part_of_node(node.facts).has_value(); };
  const auto first = std::ranges::find_if(group.nodes, is_part);
  if (first == group.nodes.end()) return;
  notes.push_back(fmt::format("{} of a group's {} runs had only a part of their node. In '{}', {}.",
                              std::ranges::count_if(group.nodes, is_part), group.nodes.size(),
                              first->file, part_of_node(first->facts).value_or("")));
}

/// Such a node is neither bad nor known to be good.
void note_invalid(const Group& group, std::vector<std::string>& notes) {
  std::map<std::pair<std::string, Names>, Names> hosts;
  for (const Node& node : group.nodes) {
    std::map<std::string, Names> keys;
    for (const auto& [key, code] : node.invalid) keys[code].push_back(key);
    for (const auto& of_code : keys) hosts[of_code].push_back(node.host);
  }
  for (const auto& [what, names] : hosts) {
    notes.push_back(fmt::format("Not judged on {}: {}, {}.", some_of(names, 8),
                                some_of(what.second, 4), format_invalid(what.first)));
  }
}

LeftOut left_out(const Node& node) {
  if (!node.partial && !node.invalid.empty())
    return {node.file, "invalid",
            "every headline is " + format_invalid(node.invalid.begin()->second), node.host};
  if (!node.partial) return {node.file, "empty", "it has no headline figure", node.host};
  const bool failed = !node.failures.empty();
  return {node.file, "partial",
          "its run was stopped before its end" + (failed ? "; " + some_of(node.failures, 1) : ""),
          node.host, failed};
}

std::vector<std::string> bad_hosts(const Fleet& fleet) {
  std::set<std::string> hosts;
  for (const Group& group : fleet.groups) {
    for (const Standout& standout : group.standouts) {
      if (group.is_bad(standout)) hosts.insert(group.nodes[standout.node].host);
    }
  }
  for (const LeftOut& file : fleet.left_out) {
    if (file.failed) hosts.insert(file.host);
  }
  return {hosts.begin(), hosts.end()};
}

}  // namespace

bool Group::is_bad(const Standout& standout) const {
  return !nodes[standout.node].failures.empty() || standout.deviations[0].gain < 0;
}

bool Group::is_judged(const Node& node) const {
  const auto lacks_its_like = [&](const Distribution& figure) {
    return !figure.kind.share.empty() && figure.nodes < least_nodes &&
           node.headlines.contains(figure.kind.key);
  };
  return is_judged() && node.invalid.empty() && std::ranges::none_of(distributions, lacks_its_like);
}

Fleet survey(const std::vector<std::filesystem::path>& files, double threshold,
             const Loader& loader) {
  Fleet fleet{.files = files.size()};
  std::map<std::string, std::vector<Node>> by_hardware;
  Attendance attendance;
  std::vector<std::string> refusals;
  for (const std::filesystem::path& file : files) {
    try {
      Node node = read_node(file, loader);
      attendance.add(node);
      // A sweep that was cut short has a best figure, but not the one that the others have.
      if (node.partial || (node.headlines.empty() && node.failures.empty())) {
        fleet.left_out.push_back(left_out(node));
      } else {
        by_hardware[hardware_of(node)].push_back(std::move(node));
      }
    } catch (const UnreadableFile& error) {
      fleet.left_out.push_back({file.string(), "unreadable", error.cause});
      refusals.emplace_back(error.what());
    }
  }
  if (refusals.size() == files.size()) throw UsageError(some_of(refusals, 1));

  for (auto& [hardware, nodes] : by_hardware) {
    Group& group = fleet.groups.emplace_back(Group{hardware, std::move(nodes)});
    judge(group, threshold, loader);
  }
  std::ranges::stable_sort(fleet.groups, std::greater{},
                           [](const Group& group) { return group.nodes.size(); });
  std::set<std::string> shares;
  for (const Group& group : fleet.groups) {
    for (const Distribution& figure : group.distributions) shares.insert(figure.kind.share);
  }
  fleet.kinds = with_shares(headline_kinds(*loader.suites), shares);
  fleet.notes = attendance.notes();
  for (const Group& group : fleet.groups) {
    note_parts(group, fleet.notes);
    note_invalid(group, fleet.notes);
  }
  fleet.bad_hosts = bad_hosts(fleet);
  return fleet;
}

}  // namespace nodebench::fleet
