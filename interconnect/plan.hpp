#pragma once

#include "harness/suite.hpp"
#include "harness/watchdog.hpp"
#include "interconnect/options.hpp"

namespace nodebench::interconnect {

/// Collective. Starts `watchdog`, which must outlive the plan.
Plan plan(const Options& options, const Setup& setup, Watchdog& watchdog);

}  // namespace nodebench::interconnect
