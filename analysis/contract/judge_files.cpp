// The saved results of many hosts against their contracts.

#include <algorithm>

#include "analysis/contract/judge.hpp"
#include "analysis/fleet/hosts.hpp"
#include "analysis/fleet/network.hpp"
#include "common/text.hpp"

namespace nodebench::contract {
namespace {

std::vector<Finding> judge_figures(const Contract& contract, const fleet::Node& node,
                                   const Loader& loader) {
  const auto judge_all = [&](const std::string& file) {
    const Operand result = load_file(file, loader);
    const CaseIndex index(result);
    std::vector<Finding> all;
    all.reserve(contract.requirements.size());
    for (const Requirement& one : contract.requirements)
      all.push_back(judge(one, contract, result, index));
    return all;
  };
  std::vector<Finding> all = judge_all(node.file);
  for (const auto& [suite, file] : node.earlier_suites) {
    const std::vector<Finding> earlier = judge_all(file);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (fleet::suite_of(CaseName(contract.requirements[i].kind.cases.path)) != suite) continue;
      if (all[i].grade != Grade::missing && !is_worse(earlier[i], all[i])) continue;
      all[i] = earlier[i];
      all[i].found += fmt::format(" (in {})", std::filesystem::path(file).filename().string());
    }
  }
  return all;
}

/// It has no limit in the contract, so each host is held against the others.
void judge_links(const std::vector<fleet::Node>& surveys, std::vector<NodeVerdict>& verdicts) {
  const fleet::Group group = fleet::judge_network(surveys, fleet::default_threshold);
  for (const fleet::Standout& standout : group.standouts) {
    if (!group.is_bad(standout)) continue;
    const fleet::Node& node = group.nodes[standout.node];
    auto own = std::ranges::find(verdicts, node.host, &NodeVerdict::host);
    if (own == verdicts.end()) own = verdicts.insert(own, {node.host, node.file});
    const std::string found = standout.deviations.empty()
                                  ? node.laggards[0]
                                  : fmt::format("its links have {:.0f}% of the others' bandwidth",
                                                100 * (1 + standout.deviations[0].gain));
    own->findings.push_back(fault("network", "like the others", Grade::failed, found));
  }
}

NodeVerdict judge_host(const Contract& contract, const fleet::Node& node, const Loader& loader) {
  NodeVerdict verdict{node.host, node.file, judge_node(contract, node.facts),
                      unchecked_gpus(contract, node.facts)};
  std::vector<Finding>& all = verdict.findings;
  std::ranges::move(judge_figures(contract, node, loader), std::back_inserter(all));
  if (!node.shortfalls.empty() && std::ranges::count(all, "hardware", &Finding::name) == 0)
    all.push_back(fault("hardware", "none lost", Grade::failed, some_of(node.shortfalls, 3, "; ")));
  if (!node.failures.empty())
    all.push_back(fault("cases", "none fails", Grade::failed, some_of(node.failure_phrases(), 1)));
  if (const Names behind = node.parts_behind(); !behind.empty() && verdict.grade() != Grade::failed)
    all.push_back(fault("parts", "none far behind", Grade::failed, some_of(behind, 1)));
  if (node.partial)
    all.push_back(fault("file", "whole", Grade::missing, "its run was stopped before its end"));
  return verdict;
}

}  // namespace

std::vector<NodeVerdict> judge_files(const ContractFor& contract_for,
                                     const std::vector<std::filesystem::path>& files,
                                     const Loader& loader) {
  std::vector<fleet::Node> nodes;
  std::vector<NodeVerdict> verdicts;
  std::vector<fleet::Node> linked;
  Names refusals;
  const auto refuse = [&](const std::filesystem::path& file, const std::string& host,
                          const UnreadableFile& error) {
    verdicts.push_back({host, file, {fault("file", "whole", Grade::missing, error.what())}});
    refusals.emplace_back(error.what());
  };
  for (const std::filesystem::path& file : files) {
    try {
      fleet::Node node = fleet::read_node(file, loader);
      (node.linked_hosts.empty() ? nodes : linked).push_back(std::move(node));
    } catch (const UnreadableFile& error) {
      refuse(file, file.stem(), error);
    }
  }
  if (nodes.empty())
    throw UsageError(refusals.empty() ? "no file is the result of a node" : some_of(refusals, 1));
  const Inventory contracted = contract_for(nodes[0].facts).hardware();
  for (const fleet::Node& node : fleet::latest_of_hosts(std::move(nodes), contracted)) {
    try {
      verdicts.push_back(judge_host(contract_for(node.facts), node, loader));
    } catch (const UnreadableFile& error) {
      refuse(node.file, node.host, error);
    }
  }
  judge_links(linked, verdicts);
  std::ranges::stable_sort(verdicts, {}, &NodeVerdict::host);
  return verdicts;
}

}  // namespace nodebench::contract
