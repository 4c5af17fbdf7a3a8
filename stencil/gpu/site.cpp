#include "stencil/gpu/site.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/units.hpp"
#include "stencil/gpu/footprint.hpp"

namespace nodebench::stencil::gpu {

Case placed_at(const Site& site, Case planned, const Job& job) {
  if (site.is_broken) return doomed(std::move(planned), {"gpu_failed", *site.why_none});
  if (site.why_none) planned.skip = Reason{"no_gpu", *site.why_none};
  if (planned.skip) return planned;
  // The driver allocates in pages of 2 MiB, and needs some room for the kernels.
  const std::uint64_t needed = footprint(job, job.part().columns).field_bytes + 64 * mib;
  if (needed > site.free_bytes) {
    planned.skip = Reason{
        "no_memory",
        fmt::format(
            "needs {} on GPU {}, which has {} free for this rank; use a smaller grid or more GPUs",
            format_bytes(needed), site.device, format_bytes(site.free_bytes))};
  }
  planned.in_gpu_memory = true;
  planned.counters["gpus"] = site.gpus;
  planned.counters["gpu_device"] = site.device;
  planned.counters["cache_bytes"] = static_cast<double>(site.l2_bytes * site.gpus);
  return site.observe(std::move(planned));
}

}  // namespace nodebench::stencil::gpu
