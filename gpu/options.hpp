#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/units.hpp"
#include "gpu/site.hpp"
#include "kernels/ops.hpp"

namespace nodebench::gpu {

struct Options {
  std::optional<std::uint64_t> min{};
  std::optional<std::uint64_t> max{};
  std::optional<int> points_per_octave{};
  std::optional<std::uint64_t> size{};
  std::vector<Type> types{};  ///< none: the preset's, or f64
  std::optional<IdSet> devices{};
  bool numa_matrix = false;

  // An end that is not given yields to one that is.
  std::uint64_t smallest() const { return min.value_or(std::min(4 * kib, max.value_or(gib))); }
  std::uint64_t largest() const { return max.value_or(std::max(gib, smallest())); }
};

}  // namespace nodebench::gpu
