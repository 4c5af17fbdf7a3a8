#pragma once

#include "harness/case.hpp"

namespace nodebench {

/// How long a case will take, from building it to verifying it, on a machine of ordinary speed.
double estimate_seconds(const Case& c, int repetitions, double min_time);

}  // namespace nodebench
