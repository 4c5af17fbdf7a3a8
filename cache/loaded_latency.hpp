#pragma once

#include "harness/suite.hpp"

namespace nodebench::cache {

/// One thread chases through memory while the others read it at rising shares of their full rate.
void add_loaded_latency_cases(const Setup& setup, Plan& plan);

}  // namespace nodebench::cache
