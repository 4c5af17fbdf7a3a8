#pragma once

#include "harness/suite.hpp"
#include "stencil/options.hpp"

namespace nodebench::stencil {

/// Throws UsageError.
Plan make_plan(const Options& options, const Setup& setup);

}  // namespace nodebench::stencil
