#include "cache/manifest.hpp"

#include <algorithm>

#include "cache/charts.hpp"
#include "cache/insights.hpp"
#include "cache/levels.hpp"

namespace nodebench::cache {
namespace {

/// The typical footprint of that plateau of the latency curve.
Narrowing at_level(int number) {
  return [number](Candidates& candidates) {
    candidates.invalid = gap_in_latencies(candidates.all);
    if (candidates.invalid) return;
    const auto levels = infer_cache_levels(candidates.all, claimed_caches(candidates.machine));
    const auto level = std::ranges::find(levels, number, &CacheLevel::number);
    std::erase_if(candidates.left, [&](const Figure* figure) {
      if (level != levels.end() && !level->read && figure->name.what() == "read")
        return !figure->invalid;
      return level == levels.end() || (figure != level->latency && figure != level->read);
    });
  };
}

}  // namespace

Manifest manifest() {
  using enum Reach;
  using namespace metrics;
  const Selector read{"cache/read", {"scope:core"}};
  const Selector chase{"cache/latency"};
  // clang-format off
  std::vector<HeadlineKind> headlines{
      {20, "l1.read", "L1 read, one core", core, bandwidth, read, at_level(1), false},
      {20, "l2.read", "L2 read, one core", core, bandwidth, read, at_level(2), false},
      {20, "l3.read", "L3 read, one core", core, bandwidth, read, at_level(3), false},
      {20, "l1.latency", "L1 latency", core, latency, chase, at_level(1), false},
      {20, "l2.latency", "L2 latency", core, latency, chase, at_level(2), false},
      {20, "l3.latency", "L3 latency", core, latency, chase, at_level(3), false},
      {20, "memory.latency", "memory latency", core, latency, chase, largest_out_of_cache},
  };
  // clang-format on
  for (HeadlineKind& kind : headlines) kind.needs = chase;
  return {.name = "cache_sweep",
          .suite = "cache",
          .headlines = std::move(headlines),
          .insights = {{10, "caches", cache_levels},
                       {10, "caches", tlb_reach},
                       {10, "memory", loaded_latency},
                       {10, "topology", core_to_core},
                       {10, "caches", cache_chart}},
          .store = store_cache_levels,
          .charts = charts};
}

}  // namespace nodebench::cache
