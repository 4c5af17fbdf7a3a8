#pragma once

#include <set>

#include "analysis/compare/inventory.hpp"

namespace nodebench::contract {

/// A line of [node].
struct NodeFact {
  std::string key;         ///< of Facts
  std::string wanted;      ///< untrusted text
  double least_bytes = 0;  ///< of memory, which is the one fact that need not be equal

  bool is_count() const {
    return key == "gpu.count" || key == "machine.cores" || key == "machine.packages" ||
           key == "machine.numa_nodes" || key == "machine.threads_per_core";
  }
};

/// One limit on a headline or a case.
struct Requirement {
  std::string name;   ///< the key of the headline, or the name of the case; untrusted text
  std::string title;  ///< untrusted text
  HeadlineKind kind;  ///< of the whole node, whatever share the name stands for
  const Manifest* suite = nullptr;
  bool is_case = false;
  bool at_least = true;
  double limit = 0;  ///< in the unit of the metric
  Names parts{};     ///< it holds for only these, if there are any
  /// The cases to take, without the keys of their parts. A headline falls back on its own choice.
  std::set<CaseName> cases{};
  Names may_lack{};                  ///< the parts that a baseline had no figure of either
  std::optional<double> baseline{};  ///< the figure that the limit was made from
  int line = 0;

  bool is_met_by(double value) const { return at_least ? value >= limit : value <= limit; }
  /// "at least 1700 GB/s".
  std::string demand() const;
  /// On a node of one socket, the node's figure is the socket's.
  Requirement on_node(const Facts& facts) const;
};

struct Contract {
  std::vector<NodeFact> facts{};
  std::vector<Requirement> requirements{};
  std::optional<Inventory> baseline{};  ///< the hardware of the result that it was made from
  Names notes{};                        ///< for the user; untrusted text

  /// The cores, GPUs and memory that [node] demands.
  Inventory hardware() const;
};

/// How [node] spells a fact: "numa_nodes".
std::string name_in_contract(const std::string& key);

/// For the headline of this key, which may be that of a share of the node; it has no limit yet.
std::optional<Requirement> requirement_for(const std::string& key, const Manifests& suites);

/// Throws UsageError, which names the line and the cause.
Contract parse_contract(std::string_view text, const Manifests& suites);

}  // namespace nodebench::contract
