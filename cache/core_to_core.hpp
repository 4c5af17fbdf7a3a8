#pragma once

#include <optional>

#include "harness/suite.hpp"

namespace nodebench::cache {

/// The time for a cache line to pass between two CPUs. Takes a seeded sample of `most_pairs` at
/// each distance; by default all pairs of up to 32 CPUs, and 32 at each distance of more.
void add_core_to_core_cases(std::optional<int> most_pairs, const Setup& setup, Plan& plan);

}  // namespace nodebench::cache
