#pragma once

#include <cstdint>
#include <optional>

#include "harness/suite.hpp"

namespace nodebench::cache {

/// Any option of a part chooses that part. Without any, it is all of them.
struct Options {
  bool curves = false;
  std::optional<std::uint64_t> min{};
  std::optional<std::uint64_t> max{};
  std::optional<int> points_per_octave{};

  bool tlb = false;
  bool loaded_latency = false;

  bool core_to_core = false;
  std::optional<int> core_pairs{};
};

Plan plan(const Options& options, const Setup& setup);

}  // namespace nodebench::cache
