// Each kind of case, with each call of the runtime failing at each of its first uses.

#include <gmock/gmock.h>

#include <cstdlib>

#include "gpu/plan.hpp"
#include "harness/options.hpp"
#include "tests/fake_cuda/fake_cuda.hpp"

namespace nodebench::gpu {
namespace {

/// What went wrong, if anything.
std::string attempt(const Case& c) {
  try {
    const auto workload = c.make_workload();
    workload->run(2);
    workload->verify();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

class FailingCall : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { setenv("FAKE_CUDA_NODE", "a100x4", 1); }
  void TearDown() override { unsetenv("FAKE_CUDA_FAIL"); }

  static void fail_from(int use) {
    fake_cuda::reset();
    setenv("FAKE_CUDA_FAIL", (GetParam() + ':' + std::to_string(use)).c_str(), 1);
  }
};

TEST_P(FailingCall, EndsTheCaseWithItsCauseAndLeaksNothing) {
  World world;
  const nodebench::Setup setup = discover_setup({}, world);
  const Plan all =
      plan({.min = 4 * kib, .max = 4 * kib, .size = 4 * kib, .devices = IdSet{0, 1}}, setup);
  int failures = 0;
  for (const Case& c : all.cases) {
    // The arithmetic is slow on a CPU, and the other GPU's cases are the same.
    if (c.skip || c.name.what() == "flops" || c.name.value("device") == "1") continue;
    for (const int use : {1, 2, 3, 5, 8}) {
      fail_from(use);
      const std::string error = attempt(c);
      SCOPED_TRACE(c.name.text() + ", use " + std::to_string(use));
      ASSERT_EQ(fake_cuda::live_handles(), 0);
      // A stream's destructor waits too, and has nobody to tell.
      if (GetParam() != "cudaStreamSynchronize" || use == 1) {
        ASSERT_EQ(!error.empty(), fake_cuda::failed_a_call()) << error;
      }
      if (error.empty()) break;
      ASSERT_THAT(error, testing::ContainsRegex("failed: .*CUDA error"));
      ++failures;
    }
  }
  EXPECT_GT(failures, 0);
}

TEST(PlantedFault, InTheTimedWorkAloneFailsEveryKindOfCase) {
  setenv("FAKE_CUDA_NODE", "a100x4", 1);
  World world;
  const nodebench::Setup setup = discover_setup({}, world);
  const Plan all =
      plan({.min = 4 * kib, .max = 4 * kib, .size = 4 * kib, .devices = IdSet{0, 1}}, setup);
  for (const Case& c : all.cases) {
    // A prefetch leaves no trace in the data, and copies of 16 bytes are too small to plant.
    const bool is_blind =
        c.name.has("engine:copy") && (c.name.has("memory:managed") || c.name.has("bytes:16"));
    const bool runs_on_cpu = c.name.has("memory:managed") && c.name.what() == "d2h";
    if (c.skip || is_blind || runs_on_cpu || c.name.what() == "flops" || c.name.has("device:1"))
      continue;
    for (const char* plant : {"nothing", "zeros", "part"}) {
      for (const int iterations : {1, 20}) {
        const auto workload = c.make_workload();
        setenv("FAKE_CUDA_PLANT", plant, 1);
        const auto run_and_verify = [&] {
          workload->run(iterations);
          unsetenv("FAKE_CUDA_PLANT");
          workload->verify();
        };
        EXPECT_THROW(run_and_verify(), Failure)
            << c.name.text() << ' ' << plant << ' ' << iterations;
        unsetenv("FAKE_CUDA_PLANT");
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, FailingCall,
                         testing::Values("cudaMalloc", "cudaMallocManaged", "cudaHostAlloc",
                                         "cudaMemGetInfo", "cudaMemcpyAsync", "cudaMemsetAsync",
                                         "cudaMemPrefetchAsync", "cudaLaunchKernel",
                                         "cudaStreamCreateWithFlags", "cudaStreamSynchronize",
                                         "cudaEventCreate", "cudaEventRecord",
                                         "cudaEventSynchronize", "cudaEventElapsedTime",
                                         "cudaDeviceEnablePeerAccess"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace nodebench::gpu
