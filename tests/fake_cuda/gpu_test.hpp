#pragma once

#include <gtest/gtest.h>

#include "harness/cuda/device.hpp"

namespace nodebench {

/// The fixture of a nodebench_gpu_test. It skips where the runtime finds no GPU.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    if (gpus.devices.empty()) GTEST_SKIP() << gpus.why_none;
  }

  const cuda::Gpus gpus = cuda::find_gpus(live_topology());
};

}  // namespace nodebench
