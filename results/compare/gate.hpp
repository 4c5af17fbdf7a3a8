#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace nodebench {

/// The outcome of an acceptance test of each operand against the first, as sentences.
struct Gate {
  /// A figure is worse, a case failed that did not before, or nothing could be judged.
  std::vector<std::string> failures;
  /// Figures of the first operand that got no verdict.
  std::vector<std::string> gaps;
};

Gate gate(const Comparison& comparison);

}  // namespace nodebench
