#pragma once

#include <string>
#include <vector>

#include "results/compare/operand.hpp"

namespace nodebench {

/// A fact of the hardware, system, software or launch that is not the same in all operands.
struct SetupDifference {
  std::string key;                  ///< stable, such as "software.isa"; untrusted for a variable
  std::string title;                ///< "SIMD target"; untrusted for a variable
  std::vector<std::string> values;  ///< untrusted, one for each operand; empty if not recorded
};

/// Hardware first. A fact that only one operand records is no difference.
std::vector<SetupDifference> setup_differences(const std::vector<Operand>& operands);

}  // namespace nodebench
