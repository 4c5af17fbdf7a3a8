#pragma once

#include "harness/suite.hpp"
#include "harness/watchdog.hpp"
#include "stencil/options.hpp"

namespace nodebench::stencil {

/// Throws UsageError.
Plan make_plan(const Options& options, const Setup& setup, Watchdog& watchdog);

}  // namespace nodebench::stencil
