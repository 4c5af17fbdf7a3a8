#pragma once

#include "analysis/compare/machines.hpp"
#include "analysis/contract/contract.hpp"
#include "analysis/fleet/node.hpp"

namespace nodebench::contract {

/// From the median of nodes of like hardware, less `margin`. Throws UsageError if they are unlike.
Contract draft(const std::vector<fleet::Node>& nodes, double margin, const Manifests& suites);

/// From what others measured, and never from a data sheet.
Contract draft(const Machine& machine, double margin, const Manifests& suites);

/// The contract of a baseline: its cases, and no less hardware than it has.
Contract of_baseline(const fleet::Node& baseline, double margin, const Manifests& suites);

/// Why the node cannot be a model for others; empty if it can.
std::string unfitness(const fleet::Node& node);

}  // namespace nodebench::contract
