// The saved results of many hosts against their contracts.

#include <algorithm>

#include "analysis/contract/judge.hpp"
#include "analysis/fleet/hosts.hpp"
#include "common/text.hpp"

namespace nodebench::contract {
namespace {

std::vector<Finding> judge_figures(const Contract& contract, const fleet::Node& node,
                                   const Loader& loader) {
  Names files = node.earlier_files;
  files.insert(files.begin(), node.file);
  std::vector<Finding> all(contract.requirements.size(), {"", "", ""});
  const auto is_open = [](const Finding& one) {
    return !one.requirement || one.absence == "unmeasured";
  };
  // An earlier file stands in only for suites that the newest run was not asked for.
  if (node.facts.contains("all_suites")) files.resize(1);
  for (const std::string& file : files) {
    if (std::ranges::none_of(all, is_open)) break;
    const Operand result = load_file(file, loader);
    const CaseIndex index(result);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_open(all[i])) all[i] = judge(contract.requirements[i], contract, result, index);
    }
  }
  return all;
}

NodeVerdict judge_host(const Contract& contract, const fleet::Node& node, const Loader& loader) {
  NodeVerdict verdict{node.host, node.file, judge_node(contract, node.facts)};
  std::vector<Finding>& all = verdict.findings;
  std::ranges::move(judge_figures(contract, node, loader), std::back_inserter(all));
  if (!node.shortfalls.empty() && std::ranges::count(all, "hardware", &Finding::name) == 0)
    all.push_back(fault("hardware", "none lost", Grade::failed, some_of(node.shortfalls, 3, "; ")));
  if (!node.failures.empty())
    all.push_back(fault("cases", "none fails", Grade::failed, some_of(node.failure_phrases(), 1)));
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
  Names refusals;
  const auto refuse = [&](const std::filesystem::path& file, const std::string& host,
                          const UnreadableFile& error) {
    verdicts.push_back({host, file, {fault("file", "whole", Grade::missing, error.what())}});
    refusals.emplace_back(error.what());
  };
  for (const std::filesystem::path& file : files) {
    try {
      fleet::Node node = fleet::read_node(file, loader);
      // A survey of the network is no run of its first host.
      if (node.linked_hosts.empty() || files.size() == 1) nodes.push_back(std::move(node));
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
  std::ranges::stable_sort(verdicts, {}, &NodeVerdict::host);
  return verdicts;
}

}  // namespace nodebench::contract
