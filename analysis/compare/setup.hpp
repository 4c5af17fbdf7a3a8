#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/operand.hpp"

namespace nodebench {

Facts facts_of(const Operand& operand);
/// `ours` is context.nodebench.
Facts facts_of(const Json& ours);

/// Empty if it is not recorded.
std::string fact(const Facts& facts, std::string_view key);

/// The keys of the facts that `setup_differences` looks at, variables aside.
std::vector<std::string> setup_keys();

/// The run's warning, if its figures for the node describe only a part of it.
std::optional<std::string> part_of_node(const Facts& facts);

/// The title of a fact that may differ between set-ups; empty for any other key.
std::string setup_title(std::string_view key);

/// A fact of the hardware, system, software or launch that is not the same in all operands.
struct SetupDifference {
  std::string key;                  ///< stable, such as "software.isa"; untrusted for a variable
  std::string title;                ///< "SIMD target"; untrusted for a variable
  std::vector<std::string> values;  ///< untrusted, one for each operand; empty if not recorded
};

/// Hardware first. A fact that only one operand records is no difference.
std::vector<SetupDifference> setup_differences(const std::vector<Operand>& operands);

}  // namespace nodebench
