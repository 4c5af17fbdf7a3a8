#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/figure.hpp"

namespace nodebench::stencil {

/// One measured stencil case.
struct StencilPoint {
  std::string layout;
  std::string variant;  ///< the keys of its name other than the size, such as "type:f32/threads:8"
  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t nz = 0;
  double rate = 0;  ///< points per second
  double spread = 0;
  std::uint64_t footprint_bytes = 0;

  /// "192x192x64".
  std::string size() const;
};

/// Nothing for a failed case or one of another suite.
std::optional<StencilPoint> stencil_point(const Figure& figure);

/// The points of one layout and variant, the smallest first; never empty.
using StencilSweep = std::vector<StencilPoint>;

std::vector<StencilSweep> stencil_sweeps(const std::vector<Figure>& figures);

const StencilPoint& best_of(const StencilSweep& sweep);

/// The first size after the best from which on the rate stays more than 20% below it.
std::optional<StencilPoint> fall_of(const StencilSweep& sweep);

/// A size at which one layout is ahead, having been behind or at the start.
struct StencilLead {
  std::string layout;
  std::string size;
  bool operator==(const StencilLead&) const = default;
};

/// Who leads first, and each crossing after that. A lead must exceed 3% and the mean of the two
/// spreads, so that two layouts that are level do not cross at every size.
std::vector<StencilLead> leads_of(const StencilSweep& a, const StencilSweep& b);

/// All of the above as lines of text; empty unless some sweep has several sizes.
std::string describe_stencil_sweeps(const std::vector<Figure>& figures);

}  // namespace nodebench::stencil
