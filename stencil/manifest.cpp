#include "stencil/manifest.hpp"

#include "stencil/charts.hpp"

namespace nodebench::stencil {

Manifest manifest() {
  std::vector<HeadlineKind> headlines;
  for (const std::string layout : {"ifirst", "kfirst"}) {
    const Selector cases{"stencil/" + layout, {"type:f32"}, {"operator"}};
    headlines.push_back({40, "stencil." + layout + ".best", "stencil " + layout + ", best",
                         Reach::node, metrics::points, cases});
    headlines.push_back({40, "stencil." + layout + ".memory",
                         "stencil " + layout + ", out of cache", Reach::node, metrics::points,
                         cases, largest_out_of_cache});
  }
  return {.name = "stencil_sweep",
          .arguments = {"--layout=ifirst,kfirst"},
          .suite = "stencil",
          .untold_by_logs = {"program"},
          .headlines = headlines,
          .charts = charts};
}

Manifest gpu_manifest() {
  const Selector cases{
      "stencil/gpu", {"type:f32", "nx:1024", "ny:1024", "nz:64"}, {"operator", "ranks"}};
  return {.name = "gpu_stencil",
          .program = "stencil_sweep",
          .arguments = {"--layout=gpu"},
          .suite = "stencil",
          .headlines = {{70, "gpu.stencil", "GPU stencil, out of cache", Reach::gpu,
                         metrics::points, cases}}};
}

}  // namespace nodebench::stencil
