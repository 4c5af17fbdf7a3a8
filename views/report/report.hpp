#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/operand.hpp"
#include "analysis/contract/judge.hpp"
#include "analysis/fleet/fleet.hpp"

namespace nodebench::report {

/// How every page starts.
inline constexpr std::string_view doctype = "<!doctype html>";

/// One HTML page of one or more machines. An empty `title` is made of their names. Throws
/// UsageError for a damaged file.
std::string format_report(const std::vector<Operand>& machines, const std::string& title);

/// One HTML page of the distributions over many nodes, and of the nodes that stand out.
std::string format_fleet(const fleet::Fleet& all, const std::string& title);

/// One HTML page of how the nodes meet a contract.
std::string format_acceptance(const std::vector<contract::NodeVerdict>& nodes,
                              const std::string& contract_text, const std::string& title);

/// Whether this build's pages link their chart libraries instead of holding them.
bool needs_internet();

}  // namespace nodebench::report
