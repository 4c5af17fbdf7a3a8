#pragma once

#include <string>
#include <utility>

#include "gpu/options.hpp"
#include "harness/suite.hpp"

namespace nodebench::gpu {

/// The plan for the GPUs that CUDA finds, or that another machine's topology lists.
Plan plan(const Options& asked, const Setup& setup);

inline Plan plan_without_gpu(std::string reason) {
  return {.cases = {{.name = CaseName("gpu/all"), .skip = Reason{"no_gpu", std::move(reason)}}},
          .filterable = false};
}

}  // namespace nodebench::gpu
