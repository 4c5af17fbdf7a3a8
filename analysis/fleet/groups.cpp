#include "analysis/fleet/groups.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/units.hpp"

namespace nodebench::fleet {
namespace {

/// Under this share of a group, nodes with less of its hardware have lost some. More are a kind.
constexpr double strays_share = 0.05;

struct Kind {
  std::string cpus;
  Inventory inventory;
  std::vector<Node> nodes{};
  std::size_t size = 0;  ///< before any node has moved
};

/// SMT and NUMA nodes are left to the set-up, so that a node with a wrong BIOS setting is judged
/// beside its neighbours.
std::string cpus_of(const Facts& facts) {
  std::string text = fact(facts, "machine.cpu_model");
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const auto& [key, noun] :
       {std::pair{"machine.packages", "socket"}, {"machine.cores", "core"}}) {
    const std::string count = fact(facts, key);
    if (!count.empty()) add(fmt::format("{} {}{}", count, noun, count == "1" ? "" : "s"));
  }
  const std::string caches = fact(facts, "machine.caches");
  if (const std::size_t last = caches.rfind('L'); last != std::string::npos)
    add(caches.substr(last));
  return text;
}

std::vector<Kind> kinds_of(std::vector<Node> nodes) {
  std::vector<Inventory> inventories;
  std::set<double, std::greater<>> sizes;
  for (const Node& node : nodes) sizes.insert(inventories.emplace_back(node.facts).memory_bytes);
  // Each size of memory goes by the largest from which no gap divides it.
  std::map<double, double> classes;
  double above = 0;
  for (const double bytes : sizes) {
    classes[bytes] = above == 0 || bytes < (1 - memory_tolerance) * above ? bytes : classes[above];
    above = bytes;
  }
  std::map<std::tuple<std::string, std::string, int, double>, Kind> kinds;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Inventory& own = inventories[i];
    const std::string cpus = cpus_of(nodes[i].facts);
    Kind& kind =
        kinds.try_emplace({cpus, own.gpu, own.gpus, classes[own.memory_bytes]}, Kind{cpus, own})
            .first->second;
    kind.inventory.memory_bytes = std::min(kind.inventory.memory_bytes, own.memory_bytes);
    kind.nodes.push_back(std::move(nodes[i]));
  }
  std::vector<Kind> all;
  all.reserve(kinds.size());
  for (auto& [key, kind] : kinds) all.push_back(std::move(kind));
  return all;
}

/// Whether the node belongs to `fuller`; it then has its shortfalls.
bool strays_from(const Kind& fuller, const Kind& own, Node& node, const Inventory& contracted) {
  const Inventory& full = fuller.inventory;
  const Inventory has(node.facts);
  if (full.gpus < has.gpus || full.has_less_memory_than(has)) return false;
  if (!node.shortfalls.empty()) return full.gpu == has.gpu || has.gpus == 0;
  if (full.gpu != has.gpu) return false;
  if (static_cast<double>(own.size) < strays_share * static_cast<double>(fuller.size)) {
    node.shortfalls = uncontracted_shortfalls(has, full, contracted, "in its like");
    if (!node.shortfalls.empty()) return true;
  }
  // Alone it would not be judged at all, and a lost DIMM shows in its figures too.
  return own.size == 1 && full.gpus == has.gpus;
}

bool only_hides_gpus_of(const Kind& fuller, const Node& node) {
  const Inventory& full = fuller.inventory;
  const Inventory has(node.facts);
  return full.gpu == has.gpu && full.gpus > has.gpus && !full.has_less_memory_than(has) &&
         shortfalls(has, full, "").empty();
}

/// Moves each node to the nearest larger kind with more hardware that it `belongs` to.
void move_nodes(std::vector<Kind>& kinds,
                const std::function<bool(const Kind& fuller, const Kind& own, Node&)>& belongs) {
  for (Kind& kind : kinds) kind.size = kind.nodes.size();
  // They are in order of their GPUs and memory.
  for (auto own = kinds.rbegin(); own != kinds.rend(); ++own) {
    for (Node& node : std::exchange(own->nodes, {})) {
      const auto home = std::find_if(own.base(), kinds.end(), [&](const Kind& other) {
        return other.cpus == own->cpus && other.size > own->size && !other.nodes.empty() &&
               belongs(other, *own, node);
      });
      (home == kinds.end() ? *own : *home).nodes.push_back(std::move(node));
    }
  }
}

std::string description_of(const Kind& kind, const std::vector<Kind>& all) {
  const Inventory& own = kind.inventory;
  std::string text = kind.cpus;
  const auto is_twin = [&](const Kind& other) {
    return !other.nodes.empty() && other.cpus == kind.cpus && other.inventory.gpu == own.gpu &&
           other.inventory.gpus == own.gpus;
  };
  if (std::ranges::count_if(all, is_twin) > 1)
    text += fmt::format(", {} GiB", format_number(own.memory_bytes / gib));
  if (!own.gpu.empty())
    text += fmt::format("{}{} x {}", text.empty() ? "" : ", ", own.gpus, own.gpu);
  return text.empty() ? "hardware not recorded" : text;
}

}  // namespace

std::vector<std::pair<std::string, std::vector<Node>>> group_by_hardware(
    std::vector<Node> nodes, const Inventory& contracted) {
  for (Node& node : nodes) {
    for (const std::string& lack : shortfalls(Inventory(node.facts), contracted, "in the contract"))
      node.shortfalls.push_back(lack);
  }
  std::vector<Kind> kinds = kinds_of(std::move(nodes));
  move_nodes(kinds, [](const Kind& fuller, const Kind& /*own*/, const Node& node) {
    return only_hides_gpus_of(fuller, node);
  });
  move_nodes(kinds, [&](const Kind& fuller, const Kind& own, Node& node) {
    return strays_from(fuller, own, node, contracted);
  });
  std::vector<std::pair<std::string, std::vector<Node>>> groups;
  groups.reserve(kinds.size());
  for (const Kind& kind : kinds)
    groups.emplace_back(description_of(kind, kinds), std::vector<Node>());
  for (std::size_t i = 0; i < kinds.size(); ++i) groups[i].second = std::move(kinds[i].nodes);
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  return groups;
}

}  // namespace nodebench::fleet
