#pragma once

#include <array>
#include <string_view>

namespace nodebench {

/// A `time_unit` of Google Benchmark.
struct TimeUnit {
  std::string_view name = "ns";
  double per_second = 1e9;
};

inline constexpr std::array<TimeUnit, 4> time_units{
    {{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}}};

}  // namespace nodebench
