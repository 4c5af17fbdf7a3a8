#pragma once

#include <array>

#include "results/figure.hpp"

namespace nodebench {

/// What a figure is judged by.
struct Metric {
  const char* counter = "";  ///< empty for the time of an iteration
  const char* unit = "";
  double divisor = 1;  ///< from the counter, or from seconds, to the unit
  bool higher_is_better = true;

  /// Of a Row or a Figure, in the unit.
  template <class Measured>
  std::optional<double> of(const Measured& measured) const {
    if (*counter == '\0') return measured.seconds / divisor;
    const auto found = measured.counters.find(counter);
    return found == measured.counters.end() ? std::nullopt : std::optional(found->second / divisor);
  }
  const char* direction() const { return higher_is_better ? "higher" : "lower"; }
};

namespace metrics {

inline constexpr Metric bandwidth{"bytes_per_second", "GB/s", 1e9};
inline constexpr Metric latency{"latency_ns", "ns", 1, false};
inline constexpr Metric flops{"flops_per_second", "GFlop/s", 1e9};
inline constexpr Metric items{"items_per_second", "M items/s", 1e6};
inline constexpr Metric points{"items_per_second", "Mpoints/s", 1e6};

/// How people write their values: each unit, in that of its counter.
inline constexpr std::array<std::pair<const char*, double>, 6> units{
    {{"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}, {"TFLOP/s", 1e12}, {"ns", 1}, {"us", 1e3}}};

}  // namespace metrics
}  // namespace nodebench
