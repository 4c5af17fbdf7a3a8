#include "gpu/plan.hpp"

namespace nodebench::gpu {

Plan plan(const Options& /*options*/, const Setup& /*setup*/) {
  return plan_without_gpu(
      "this build has no GPU code; configure it afresh with nvcc of CUDA 12 or later on PATH, and "
      "without -DNODEBENCH_CUDA=OFF");
}

}  // namespace nodebench::gpu
