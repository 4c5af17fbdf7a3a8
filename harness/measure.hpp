#pragma once

#include <vector>

#include "harness/case.hpp"
#include "harness/world.hpp"

namespace nodebench {

struct Measurement {
  std::vector<Row> rows;  ///< one for each repetition, or a single error row
  Findings findings{};
};

/// Builds, runs and verifies one case. Collective over `world`.
Measurement measure(const Case& c, int repetitions, double min_time, World& world);

}  // namespace nodebench
