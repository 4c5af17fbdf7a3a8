#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nodebench::interconnect {

/// The time that one message of a size takes.
struct CurvePoint {
  std::uint64_t bytes = 0;
  double seconds = 0;
  double spread = 0;  ///< as Figure::spread
};

/// Between two neighbouring sizes, the time rises by more than the added bytes explain.
struct Jump {
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
  double seconds = 0;  ///< the unexplained rise
};

/// Read from the points and not fitted, since no one line holds across protocols and caches.
struct CurveModel {
  std::optional<double> startup_seconds{};  ///< needs a size of at most 64 bytes
  double peak_bytes_per_second = 0;
  std::optional<double> half_bandwidth_bytes{};  ///< needs a size below it
  std::vector<Jump> jumps{};
};

/// Takes distinct sizes in any order, with times above zero.
CurveModel model_curve(std::vector<CurvePoint> points);

}  // namespace nodebench::interconnect
