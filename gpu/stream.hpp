#pragma once

#include <cstdint>
#include <string>

#include "gpu/site.hpp"
#include "gpu/stream_kernels.hpp"
#include "harness/case.hpp"
#include "harness/cuda/device.hpp"

namespace nodebench::gpu {

/// One STREAM-style kernel on arrays at a Site.
struct Stream {
  Op op = Op::triad;
  Type type = Type::f64;
  std::uint64_t array_bytes = 0;  ///< a multiple of 16
  Site site{};
  cuda::Device device{};
};

Case stream_case(CaseName name, const Stream& stream, const Placement& placement);

}  // namespace nodebench::gpu
