#pragma once

#include <cstdint>
#include <vector>

#include "interconnect/distance.hpp"

namespace nodebench::interconnect {

/// Pairs of hosts that are measured at once; no host is in two of them.
using Stage = std::vector<Pair>;

/// Every pair of `hosts` exactly once, in `hosts - 1` stages, or `hosts` if that is odd. If that is
/// more than `most_stages`, a sample of so many stages, which only `seed` determines.
std::vector<Stage> schedule_pairs(int hosts, int most_stages, std::uint64_t seed);

}  // namespace nodebench::interconnect
