#pragma once

#include <string_view>
#include <vector>

#include "results/figure.hpp"

namespace nodebench::cache {

/// Two counters of one figure, which must outlive it.
struct Sample {
  double x = 0;
  double y = 0;
  const Figure* figure = nullptr;
};
using Curve = std::vector<Sample>;

/// The valid figures among `cases` that have both counters, by rising x. Of several
/// at one x the last is kept, which in a list of thread counts is the largest.
Curve curve_of(const std::vector<Figure>& figures, const Selector& cases, std::string_view x,
               std::string_view y);

/// The point whose y is the (lower) median. `curve` is not empty.
Sample median_point(Curve curve);

/// The flat stretches of a positive curve that rises in steps, such as latency against footprint.
/// Each spans a doubling of x, except that the end of the curve may be a shorter one.
std::vector<Curve> plateaus(Curve curve);

}  // namespace nodebench::cache
