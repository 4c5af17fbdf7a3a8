#include "cache/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cache/latency.hpp"
#include "membw/plan.hpp"
#include "membw/stream.hpp"

namespace nodebench::cache {
namespace {

using membw::Op;

/// By default up to the first power of two that is at least 7 times the cache in use.
std::vector<std::uint64_t> footprints(const Options& options, const Setup& setup,
                                      const Placement& placement, Plan& plan) {
  const auto past_the_caches = [&] {
    const std::uint64_t cache = membw::cache_in_use(setup.topology, placement.cpus, plan.warnings);
    return std::max(options.min, std::bit_ceil(7 * cache));
  };
  return octave_grid(options.min, options.max ? *options.max : past_the_caches(),
                     options.points_per_octave, 2 * kib);
}

void add_bandwidth(const Options& options, const Setup& setup, const char* scope,
                   const NamedPlacement& team, Plan& plan) {
  for (const Op op : {Op::read, Op::write, Op::copy}) {
    const membw::Kernel& kernel = membw::kernel_of(op);
    for (const std::uint64_t bytes : footprints(options, setup, team.placement, plan)) {
      plan.cases.push_back(membw::stream_case(
          fmt::format("cache/{}/scope:{}/bytes:{}{}", kernel.name, scope, bytes, team.keys),
          {.op = op, .isa = setup.isa, .array_bytes = bytes / kernel.arrays()}, team.placement));
    }
  }
}

}  // namespace

Plan plan(const Options& options, const Setup& setup) {
  if (options.min < kib) {
    throw UsageError(fmt::format("--min: {} is under the least footprint, 1 KiB", options.min));
  }
  Plan plan;
  const NamedPlacement& core = setup.one_core;
  for (const std::uint64_t bytes : footprints(options, setup, core.placement, plan)) {
    plan.cases.push_back(latency_case(fmt::format("cache/latency/bytes:{}{}", bytes, core.keys),
                                      bytes, setup.topology, core.placement));
  }
  add_bandwidth(options, setup, "core", core, plan);
  for (const NamedPlacement& team : setup.teams) add_bandwidth(options, setup, "node", team, plan);
  return plan;
}

}  // namespace nodebench::cache
