#pragma once

#include <vector>

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/setup.hpp"

namespace nodebench {

/// A case as one operand measured it.
struct Side {
  const Operand* operand = nullptr;
  const Facts* facts = nullptr;
  const Figure* figure = nullptr;
};

/// Work that both did, at different speeds.
struct Gap {
  Side slow;
  Side fast;
  double factor = 1;     ///< above 1
  bool certain = false;  ///< beyond the noise; otherwise large, or of unknown noise
  std::string values;    ///< "18.2 against 37.0 GB/s"
};

struct Gaps {
  int compared = 0;
  std::vector<Gap> found{};  ///< the widest first
};

/// Pairs the cases of two operands, also where their names differ by the flags of a set-up, such as
/// /threads:1. The figures of `a` and `b` are ignored.
Gaps find_gaps(const Side& a, const Side& b, double threshold);

}  // namespace nodebench
