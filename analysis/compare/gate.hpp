#pragma once

#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"

namespace nodebench {

/// The outcome of an acceptance test of each operand against the first, as sentences.
struct Gate {
  /// A figure is worse, missing or not comparable, a case that ran before failed or was skipped,
  /// the node has less hardware, a run lost cases, or nothing could be judged.
  std::vector<std::string> failures;
  std::vector<std::string> inconclusive;
  /// Figures of the first operand that were not asked of the other, or are somebody else's.
  std::vector<std::string> gaps;

  int status() const {
    if (!failures.empty()) return 1;
    return inconclusive.empty() ? 0 : 3;
  }
};

Gate gate(const std::vector<Operand>& operands, const Comparison& comparison);

}  // namespace nodebench
