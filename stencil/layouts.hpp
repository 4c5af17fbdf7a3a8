#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "stencil/solver.hpp"

namespace nodebench::stencil {

/// What one rank needs for its part of a job.
struct Footprint {
  std::uint64_t field_bytes = 0;  ///< the fields, with halos and padding
  std::uint64_t host_bytes = 0;   ///< all that it allocates on the host, except message boxes
};

/// A row of the table of layouts.
struct Layout {
  std::string_view name;
  std::string_view gtbench_name;
  Axis slow;  ///< the horizontal axis with the longer stride in memory
  Footprint (*footprint)(const Job& job, const Rect& columns);
  /// Throws on every rank or on none.
  std::unique_ptr<Solver> (*make_solver)(const Job& job);
  bool on_gpu = false;
};

std::span<const Layout> all_layouts();

/// By either of its names. Throws UsageError.
const Layout* parse_layout(std::string_view name);

}  // namespace nodebench::stencil
