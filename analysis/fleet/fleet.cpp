#include "analysis/fleet/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "analysis/fleet/groups.hpp"
#include "analysis/fleet/network.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "results/doubts.hpp"

namespace nodebench::fleet {
namespace {

/// Reading every file whole would take long, so only an accused node is held against its rows.
void judge_nodes(Group& group, double threshold, const Loader& loader) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Standout& standout : group.standouts) {
      try {
        group.nodes[standout.node] = checked(group.nodes[standout.node], loader);
      } catch (const UnreadableFile&) {
        continue;  // its stored headlines are all that can be known
      }
    }
    judge(group, kinds_among(group.nodes, headline_kinds(*loader.suites)), threshold);
    if (group.standouts.empty()) return;
  }
}

/// A node that hung or crashed early leaves no file, and only the count of tasks gives it away.
class Attendance {
 public:
  void add(const Node& node) {
    const std::string job = fact(node.facts, "environment.SLURM_JOB_ID");
    const std::string step = fact(node.facts, "environment.SLURM_STEP_ID");
    // The ranks of an MPI suite write one file together; only `nodebench run` has rounds.
    if (job.empty() || step.empty() || fact(node.facts, "rounds").empty()) return;
    Step& known = steps_[job + '.' + step];
    known.tasks = std::strtol(fact(node.facts, "launch.tasks").c_str(), nullptr, 10);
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

void note_unused_gpus(const Group& group, Names& notes) {
  Names hosts;
  for (const Node& node : group.nodes) {
    const Inventory own(node.facts);
    const long on_bus = std::strtol(fact(node.facts, "machine.gpus").c_str(), nullptr, 10);
    if (node.facts.contains("gpu.count") && own.gpus < on_bus &&
        (own.gpus == 0 || own.may_hide_gpus()))
      hosts.push_back(node.host);
  }
  if (!hosts.empty())
    notes.push_back(fmt::format(
        "Not measured on {}: GPUs that are on the PCI bus, but that the run did not see.",
        some_of(hosts, 8)));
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
  Names faults = node.failure_phrases();
  std::ranges::move(node.parts_behind(), std::back_inserter(faults));
  return {node.file,
          "partial",
          "its run was stopped before its end" + (faults.empty() ? "" : "; " + some_of(faults, 1)),
          node.host,
          !faults.empty(),
          node.time};
}

/// A host has one vote, its newest.
void note_earlier_files(const std::vector<Node>& nodes, Fleet& fleet) {
  std::map<std::string, std::int64_t> latest;
  Names stale;
  for (const Node& node : nodes) {
    latest[node.host] = node.time;
    fleet.earlier_files += node.earlier_files.size();
  }
  for (LeftOut& file : fleet.left_out) {
    if (!latest.contains(file.host) || file.kind != "partial") continue;
    if (latest[file.host] > file.time) file.failed = false;
    if (latest[file.host] < file.time) stale.push_back(file.host);
  }
  if (!stale.empty())
    fleet.notes.push_back(
        fmt::format("The newest run of {} was stopped, so the figures are from an earlier one.",
                    some_of(stale, 8)));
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

Fleet survey(const std::vector<std::filesystem::path>& files, double threshold,
             const Loader& loader, const Inventory& contracted) {
  Fleet fleet{.files = files.size()};
  std::vector<Node> nodes;
  std::vector<Node> linked;
  Attendance attendance;
  std::vector<std::string> refusals;
  for (const std::filesystem::path& file : files) {
    try {
      Node node = read_node(file, loader);
      attendance.add(node);

      if (!node.slow_links.empty())
        fleet.notes.push_back(
            fmt::format("Slow links that no host explains: {}. Check the switches between them.",
                        some_of(node.slow_links, 8, "; ")));
      if (!node.linked_hosts.empty()) {
        for (const Reason& failure : node.failures)
          fleet.notes.push_back(fmt::format("In '{}', {}.", node.file, failure.message));
        linked.push_back(std::move(node));
      } else if (node.partial || (node.headlines.empty() && node.failures.empty())) {
        // A sweep that was cut short has a best figure, but not the one that the others have.
        fleet.left_out.push_back(left_out(node));
      } else {
        nodes.push_back(std::move(node));
      }
    } catch (const UnreadableFile& error) {
      fleet.left_out.push_back({file.string(), "unreadable", error.cause});
      refusals.emplace_back(error.what());
    }
  }
  if (refusals.size() == files.size()) throw UsageError(some_of(refusals, 1));

  nodes = latest_of_hosts(std::move(nodes), contracted);
  note_earlier_files(nodes, fleet);
  for (auto& [hardware, alike] : group_by_hardware(std::move(nodes), contracted))
    judge_nodes(fleet.groups.emplace_back(Group{hardware, std::move(alike)}), threshold, loader);
  std::ranges::stable_sort(fleet.groups, std::greater{},
                           [](const Group& group) { return group.nodes.size(); });
  if (!linked.empty()) {
    fleet.groups.push_back(judge_network(linked, threshold));
  }
  std::set<std::string> shares;
  for (const Group& group : fleet.groups) {
    for (const Distribution& figure : group.distributions) shares.insert(figure.kind.share);
  }
  fleet.kinds = with_shares(headline_kinds(*loader.suites), shares);
  fleet.kinds.push_back(network_headline());
  std::ranges::move(attendance.notes(), std::back_inserter(fleet.notes));
  for (const Group& group : fleet.groups) {
    note_parts(group, fleet.notes);
    note_invalid(group, fleet.notes);
    note_unused_gpus(group, fleet.notes);
  }
  fleet.bad_hosts = bad_hosts(fleet);
  return fleet;
}

}  // namespace nodebench::fleet
