#pragma once

#include <cstdint>
#include <optional>

#include "common/units.hpp"
#include "interconnect/distance.hpp"

namespace nodebench::interconnect {

struct Options {
  std::uint64_t min = 1;
  std::uint64_t max = 4 * mib;
  int points_per_octave = 1;
  bool rotate = false;
  bool on_device = false;
  std::optional<bool> cuda_aware{};
  std::optional<Pair> pair{};
  bool matrix = false;
  int matrix_stages = 63;  ///< every pair of up to 64 hosts
  int seed = 1;
  double timeout = 60;
};

}  // namespace nodebench::interconnect
