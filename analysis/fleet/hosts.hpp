#pragma once

#include "analysis/compare/inventory.hpp"
#include "analysis/fleet/node.hpp"

namespace nodebench::fleet {

/// As Node::earlier_suites and Node::failures name it.
std::string suite_of(const CaseName& name);

/// What a node lacks of `full`, except in what a contract has the last word on. Of `contracted`,
/// `most_gpus`, `memory_bytes` and `cores` are set where the contract states them.
Names uncontracted_shortfalls(const Inventory& node, Inventory full, const Inventory& contracted,
                              std::string_view where);

/// One node for each host, or for each of its tasks: its newest file, with the suites that this
/// lacks from earlier ones, and with the hardware that those had and it has not.
std::vector<Node> latest_of_hosts(std::vector<Node> files, const Inventory& contracted = {});

}  // namespace nodebench::fleet
