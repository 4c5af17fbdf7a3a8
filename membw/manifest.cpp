#include "membw/manifest.hpp"

#include "membw/charts.hpp"
#include "membw/insights.hpp"
#include "results/roofline.hpp"

namespace nodebench::membw {

namespace {

/// Every preset runs the node's own cases, and only some the thread sweep.
void of_node(Candidates& candidates) {
  out_of_cache(candidates);
  candidates.keep_least([](const Figure& figure) { return figure.name.has("cores") ? 1 : 0; });
}

}  // namespace

Manifest manifest() {
  using enum Reach;
  using namespace metrics;
  // clang-format off
  std::vector<HeadlineKind> headlines{
      {10, "memory.triad.node", "memory triad, node", node, bandwidth, {"membw/triad", {}, {"scope", "domain", "from"}}, of_node},
      {10, "memory.triad.socket", "memory triad, one socket", socket, bandwidth, {"membw/triad", {"scope:socket"}}, out_of_cache, true, {"socket"}},
      {10, "memory.triad.numa", "memory triad, one NUMA node", domain, bandwidth, {"membw/triad", {"domain:numa"}}, out_of_cache, true, {"cpu"}, true},
      {10, "memory.triad.l3", "memory triad, one L3 domain", domain, bandwidth, {"membw/triad", {"domain:l3"}}, out_of_cache, true, {"cpu"}, true},
      {10, "memory.triad.each_core", "memory triad, each core", domain, bandwidth, {"membw/triad", {"domain:core"}}, out_of_cache, true, {"cpu"}, true},
      {10, "memory.triad.core", "memory triad, one core", core, bandwidth, {"membw/triad", {"scope:core"}}, out_of_cache},
      {10, "memory.read.node", "memory read, node", node, bandwidth, {"membw/read", {}, {"scope"}}, out_of_cache},
      {10, "memory.read.socket", "memory read, one socket", socket, bandwidth, {"membw/read", {"scope:socket"}}, out_of_cache, true, {"socket"}},
      {10, "memory.read.core", "memory read, one core", core, bandwidth, {"membw/read", {"scope:core"}}, out_of_cache},
      {30, "flops.f64.node", "peak FP64, node", node, flops, {"membw/flops", {}, {"scope", "type"}}},
      {30, "flops.f32.node", "peak FP32, node", node, flops, {"membw/flops", {"type:f32"}, {"scope"}}},
      {30, "flops.f64.core", "peak FP64, one core", core, flops, {"membw/flops", {"scope:core"}, {"type"}}},
      {30, "flops.f32.core", "peak FP32, one core", core, flops, {"membw/flops", {"scope:core", "type:f32"}}},
  };
  // clang-format on
  return {.name = "membw",
          .suite = "membw",
          .untold_by_logs = {"stores"},
          .headlines = std::move(headlines),
          .insights = {{20, "memory", thread_scaling},
                       {20, "topology", numa_matrix},
                       {20, "memory", slow_domains},
                       {30, "roofline", roofline}},
          .charts = charts};
}

}  // namespace nodebench::membw
