#include <gtest/gtest.h>

#include "common/units.hpp"
#include "harness/mpi/cuda_aware.hpp"
#include "interconnect/curve_model.hpp"
#include "interconnect/pattern.hpp"

namespace nodebench::interconnect {
namespace {

/// A link of 1 us and 10 GB/s, with `extra(bytes)` seconds on top.
template <class Extra>
CurveModel model(Extra extra, std::uint64_t min = 1) {
  std::vector<CurvePoint> points;
  for (std::uint64_t bytes = 64 * mib; bytes >= min; bytes /= 2) {
    points.push_back({bytes, 1e-6 + static_cast<double>(bytes) / 10e9 + extra(bytes)});
  }
  return model_curve(points);
}

double nothing(std::uint64_t /*bytes*/) { return 0; }

TEST(CurveModel, RecoversAStraightLine) {
  const CurveModel line = model(nothing);
  EXPECT_NEAR(line.startup_seconds.value(), 1e-6, 1e-9);
  EXPECT_NEAR(line.peak_bytes_per_second, 10e9, 1e7);
  EXPECT_NEAR(line.half_bandwidth_bytes.value(), 10'000, 10);
  EXPECT_TRUE(line.jumps.empty());
}

TEST(CurveModel, FindsEachChangeOfProtocol) {
  const auto jumps = model([](std::uint64_t n) {
                       return (n > 256 ? 0.5e-6 : 0) + (n > 8 * kib ? 3e-6 : 0);
                     }).jumps;
  ASSERT_EQ(jumps.size(), 2U);
  EXPECT_EQ(jumps[0].to_bytes, 512U);
  EXPECT_EQ(jumps[1].from_bytes, 8 * kib);
  EXPECT_EQ(jumps[1].to_bytes, 16 * kib);
  EXPECT_NEAR(jumps[1].seconds, 3e-6, 1e-8);
}

TEST(CurveModel, TakesNeitherAStrayPointNorACacheForAJump) {
  EXPECT_TRUE(model([](std::uint64_t n) { return n == 128 ? 5e-6 : 0; }).jumps.empty());
  EXPECT_TRUE(model([](std::uint64_t n) { return n == 128 ? -0.5e-6 : 0; }).jumps.empty());
  const auto out_of_cache = [](std::uint64_t n) {
    return n > mib ? static_cast<double>(n) / 5e9 : 0;
  };
  EXPECT_TRUE(model(out_of_cache).jumps.empty());
}

TEST(CurveModel, LeavesOutWhatTheSizesCannotShow) {
  const CurveModel large = model(nothing, mib);
  EXPECT_FALSE(large.startup_seconds);
  EXPECT_FALSE(large.half_bandwidth_bytes);
}

TEST(Overlap, IsTheShareOfTheTransferThatComputingHid) {
  EXPECT_EQ(interconnect::overlap_percent(4, 5, 9), 0);
  EXPECT_EQ(interconnect::overlap_percent(4, 5, 8), 25);
  EXPECT_EQ(interconnect::overlap_percent(4, 5, 5), 100);
  EXPECT_EQ(interconnect::overlap_percent(4, 5, 10), 0);
}

TEST(CudaAware, NotThroughAUcxThatLacksOrExcludesCuda) {
  EXPECT_TRUE(ucx_lacks_cuda({"ucp", "uct_ib"}, "all"));
  EXPECT_FALSE(ucx_lacks_cuda({"pml_ob1", "btl_smcuda"}, "all"));
  for (const char* tls : {"all", "rc,cuda", "sm,cuda_copy,cuda_ipc", "^tcp"})
    EXPECT_FALSE(ucx_lacks_cuda({"ucp", "uct_cuda"}, tls));
  for (const char* tls : {"rc,sm", "^cuda"}) EXPECT_TRUE(ucx_lacks_cuda({"ucp", "uct_cuda"}, tls));
}

}  // namespace
}  // namespace nodebench::interconnect
