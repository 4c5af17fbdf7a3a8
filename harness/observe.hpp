#pragma once

#include <optional>

#include "harness/case.hpp"
#include "topo/energy.hpp"
#include "topo/perf_events.hpp"

namespace nodebench {

/// The instruments that every case of a suite shares.
struct Sensors {
  EnergyMeter energy{};
  std::optional<PerfCounters> counters{};
};

/// The same case, whose rows also tell the clock rate, what disturbed it, and what the sensors
/// read. All is read outside the timed part.
Case observed(Case c, Sensors& sensors);

}  // namespace nodebench
