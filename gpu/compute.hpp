#pragma once

#include <string>

#include "gpu/site.hpp"
#include "harness/case.hpp"
#include "harness/cuda/device.hpp"
#include "kernels/ops.hpp"

namespace nodebench::gpu {

/// Of the ordinary cores at their highest clock, without the tensor cores.
double peak_flops(const cuda::Device& device, Type type);

Case flops_case(CaseName name, const cuda::Device& device, Type type, const Placement& placement);

/// Launches of a kernel that does next to nothing. If the host waits for each, the time is the
/// whole round trip; otherwise it is what the GPU takes from one queued launch to the next.
Case launch_case(CaseName name, int device, bool wait_for_each, const Placement& placement);

}  // namespace nodebench::gpu
