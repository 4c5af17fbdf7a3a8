#pragma once

#include "harness/suite.hpp"

namespace nodebench::cache {

/// When the loaders read their chunks. They take turns, or a part load would come in bursts.
struct Pace {
  double period = 0;  ///< the seconds between one loader's chunks
  int loaders = 1;

  double start_of(int loader, double chunk) const {
    return period * (chunk + static_cast<double>(loader) / loaders);
  }
};

/// One thread chases through memory while the others read it at rising shares of their full rate.
void add_loaded_latency_cases(const Setup& setup, Plan& plan);

}  // namespace nodebench::cache
