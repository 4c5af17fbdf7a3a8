#pragma once

#include "harness/measure.hpp"

namespace nodebench {

/// How long a case will take, from building it to verifying it, on a machine of ordinary speed.
double estimate_seconds(const Case& c, const Effort& asked);

}  // namespace nodebench
