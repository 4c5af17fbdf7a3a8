#pragma once

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// One of several like things in a node: a GPU, a link, a socket, a NUMA node, a core.
struct Part {
  std::string name{};   ///< stable, for scripts: "device:2"; empty for a headline without parts
  std::string title{};  ///< as an operator finds it: "GPU 2 (0000:81:00.0)"; untrusted text
  std::string kind{};   ///< the same for parts that are built alike; untrusted text
  CaseName source{};
  double value = 0;  ///< in the headline's unit
  /// It has under half the speed of the others of its kind, which no noise or design explains.
  bool is_behind = false;
};

/// In a pool of many nodes, the value of each key of the part that stands for each node's worst.
inline constexpr std::string_view worst_of_each = "worst";

/// The keys of the part that ran this case. `names` are those that tell a headline's parts apart.
Keys part_keys(const Figure& figure, const Names& names);

/// The part with these keys, from what context.nodebench tells of it. It has no value yet.
Part describe_part(const Keys& keys, const Figure& figure, const Json& ours);

/// The GPUs or sockets that the run had, where `names` stand for one of these.
std::vector<Keys> parts_of_node(const Names& names, const Json& ours);

/// With a kind of its own for each step in the speed of PCIe links, which a healthy node has too.
/// The slowest keep theirs.
std::vector<Part> with_steps_as_kinds(std::vector<Part> parts);

/// Sets `is_behind` of each.
void mark_laggards(std::vector<Part>& parts, bool higher_is_better);

}  // namespace nodebench
