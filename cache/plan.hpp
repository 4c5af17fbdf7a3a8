#pragma once

#include <cstdint>
#include <optional>

#include "common/units.hpp"
#include "harness/suite.hpp"

namespace nodebench::cache {

struct Options {
  std::uint64_t min = 4 * kib;
  std::optional<std::uint64_t> max{};
  int points_per_octave = 2;
};

Plan plan(const Options& options, const Setup& setup);

}  // namespace nodebench::cache
