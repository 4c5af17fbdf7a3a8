#pragma once

#include "common/json.hpp"
#include "harness/cuda/device.hpp"

namespace nodebench::cuda {

/// Sets `context["gpu"]`, for Plan::describe. It holds no serial number or UUID.
void describe(const Gpus& gpus, Json& context);

}  // namespace nodebench::cuda
