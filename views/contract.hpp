#pragma once

#include "analysis/contract/judge.hpp"
#include "views/page.hpp"

namespace nodebench::contract {

/// As a file that `parse_contract` reads. `origin` goes into its first comment.
std::string format_toml(const Contract& contract, const std::string& origin);

/// "nid001 passed 8 of 8", or "nid001 FAILED 1 of 8: gpu.triad on GPU 2 (0000:81:00.0)".
std::string format_line(const NodeVerdict& node);

/// "498 of 500 nodes passed, 2 failed."
std::string overview(const std::vector<NodeVerdict>& nodes);

/// Each demand, how many nodes meet it, and the worst node.
Table table_of_demands(const std::vector<NodeVerdict>& nodes);
/// Each demand that a node does not meet.
Table table_of_faults(const std::vector<NodeVerdict>& nodes, std::size_t most_rows);
/// What was not measured, where and why.
Names unmeasured(const std::vector<NodeVerdict>& nodes);

std::string format_text(const std::vector<NodeVerdict>& nodes, const Names& notes,
                        Page::Style style);
std::string format_json(const std::vector<NodeVerdict>& nodes, const Names& notes);

}  // namespace nodebench::contract
