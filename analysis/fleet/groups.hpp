#pragma once

#include "analysis/fleet/hosts.hpp"

namespace nodebench::fleet {

/// The nodes by their hardware, under its description. A node that has lost a GPU or memory stays
/// with its like and gets its `shortfalls`, and so does one whose job hid GPUs, without any.
std::vector<std::pair<std::string, std::vector<Node>>> group_by_hardware(
    std::vector<Node> nodes, const Inventory& contracted);

}  // namespace nodebench::fleet
