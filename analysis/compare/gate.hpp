#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"

namespace nodebench {

/// The outcome of an acceptance test of each operand against the first, as sentences.
struct Gate {
  /// A figure is worse, a case that ran before failed, was skipped, is invalid or had another share
  /// of the node, a run lost cases, or nothing could be judged.
  std::vector<std::string> failures;
  /// Figures of the first operand that got no verdict.
  std::vector<std::string> gaps;
};

Gate gate(const std::vector<Operand>& operands, const Comparison& comparison);

}  // namespace nodebench
