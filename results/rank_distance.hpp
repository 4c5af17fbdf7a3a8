#pragma once

#include <algorithm>
#include <array>

#include "results/case_name.hpp"

namespace nodebench {

/// The values of the key `distance` between two ranks, the nearest first.
inline constexpr std::array<std::string_view, 5> rank_distances{"l3", "numa", "socket", "node",
                                                                "network"};

/// Its position there. Ranks at an unknown distance share a host, and count as nearest.
inline double rank_distance(const CaseName& name) {
  const std::string distance = name.value("distance").value_or("l3");
  return static_cast<double>(std::ranges::find(rank_distances, distance) - rank_distances.begin());
}

inline bool spans_hosts(const CaseName& name) {
  return name.has("distance:network") || name.has("hosts");
}

}  // namespace nodebench
