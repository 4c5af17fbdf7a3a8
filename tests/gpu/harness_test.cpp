#include <gmock/gmock.h>

#include "common/units.hpp"
#include "harness/cuda/launch.hpp"
#include "harness/cuda/timer.hpp"
#include "tests/fake_cuda/gpu_test.hpp"
#include "tests/gpu/probe_kernels.hpp"

namespace nodebench::cuda {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using CudaHarness = GpuTest;

TEST_F(CudaHarness, ThreadsOfABlockShareMemoryAcrossABarrier) {
  const Stream stream(0);
  std::vector<unsigned> got(std::size_t{6} * 64);
  const Memory out = Memory::on_device(0, got.size() * sizeof(unsigned));
  launch(Mirror{out.as<unsigned>()}, {{3, 2}, {16, 4}, 64 * kib}, stream);
  stream.copy(got.data(), out.as<void>(), out.size());
  stream.wait();
  for (unsigned i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], i ^ 63U);
}

TEST_F(CudaHarness, ATimerDoesExactlyItsIterationsOnEachStream) {
  const Stream first(0);
  const Stream second(gpus.devices.back().index);
  const std::vector streams{&first, &second};
  const Memory counts = Memory::pinned(2 * sizeof(int));
  counts.as<int>()[0] = counts.as<int>()[1] = 0;
  const auto enqueue = [&](std::size_t s) {
    launch(Increment{counts.as<int>() + s}, {}, *streams[s]);
  };
  Timer timer(streams);
  timer.warm_up(enqueue);
  const Timing timing = timer.time(3000, enqueue);
  EXPECT_EQ(counts.as<int>()[0], 3001);
  EXPECT_EQ(counts.as<int>()[1], 3001);
  EXPECT_THAT(timing.streams,
              testing::Each(testing::AllOf(testing::Gt(0), testing::Le(timing.seconds))));
}

TEST_F(CudaHarness, WorkThatWaitsBehindTheGateEndsWithAWarning) {
  const Stream stream(0);
  Timer timer({&stream});
  timer.time(1, [&](std::size_t) { stream.wait(); });
  ASSERT_EQ(timer.warnings().size(), 1);
  EXPECT_EQ(timer.warnings()[0].code, "gpu_gate_timeout");
}

TEST_F(CudaHarness, MoreMemoryThanTheGpuHasIsRefusedWithTheRemedy) {
  EXPECT_THAT([] { Memory::on_device(0, max_size); },
              ThrowsMessage<std::runtime_error>(HasSubstr("choose a smaller size")));
}

TEST(Grid, CoversMoreThanFourBillionThreads) {
  EXPECT_EQ(grid_for(0).blocks.x, 1);
  EXPECT_EQ(grid_for(256).blocks.x, 1);
  EXPECT_EQ(grid_for(8 * gib + 1).blocks.x, 32 * mib + 1);
  EXPECT_THROW(grid_for(max_size), std::runtime_error);
}

}  // namespace
}  // namespace nodebench::cuda
