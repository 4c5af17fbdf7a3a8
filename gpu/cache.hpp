#pragma once

#include <cstdint>
#include <string>

#include "gpu/site.hpp"
#include "harness/case.hpp"
#include "harness/cuda/device.hpp"

namespace nodebench::gpu {

/// All multiprocessors read their own parts of about `bytes`: each part is a multiple of 16 KiB.
Case reread_case(CaseName name, const cuda::Device& device, std::uint64_t bytes, bool through_l1,
                 const Placement& placement);

/// One thread of `device` follows a random chain through the memory at `site`.
struct Latency {
  std::uint64_t bytes = 0;
  Site site{};
  cuda::Device device{};
};

Case latency_case(CaseName name, const Latency& latency, const Placement& placement);

}  // namespace nodebench::gpu
