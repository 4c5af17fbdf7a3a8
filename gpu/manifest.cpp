#include "gpu/manifest.hpp"

#include "gpu/charts.hpp"

namespace nodebench::gpu {

Manifest manifest() {
  using enum Reach;
  using namespace metrics;
  // nvbandwidth does not print its size, which is large unless it was told otherwise.
  const Names large{"bytes:268435456"};
  const Names pinned{"memory:pinned", "engine:copy", "device"};
  // clang-format off
  std::vector<HeadlineKind> headlines{
      {60, "gpu.triad", "GPU memory triad", gpu, bandwidth, {"gpu/triad"}, largest_out_of_cache},
      {60, "gpu.flops.f64", "GPU peak FP64", gpu, flops, {"gpu/flops", {"type:f64"}}},
      {60, "gpu.flops.f32", "GPU peak FP32", gpu, flops, {"gpu/flops", {"type:f32"}}},
      {60, "gpu.h2d", "host to GPU", gpu, bandwidth, {"gpu/h2d", pinned, {"device:all"}, large}},
      {60, "gpu.d2h", "GPU to host", gpu, bandwidth, {"gpu/d2h", pinned, {"device:all"}, large}},
      {60, "gpu.peer", "GPU to GPU", gpu, bandwidth, {"gpu/peer/write", {"engine:copy", "access:on", "ways:1"}, {}, large}},
  };
  // clang-format on
  for (HeadlineKind& kind : headlines) kind.parts = {"device"};
  headlines.back().parts.emplace_back("peer");
  return {.name = "gpu_bench",
          .suite = "gpu",
          .untold_by_logs = large,
          .headlines = std::move(headlines),
          .charts = charts};
}

}  // namespace nodebench::gpu
