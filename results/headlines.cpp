#include "results/headlines.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <regex>

#include "results/cache_levels.hpp"

namespace nodebench {
namespace {

struct Quantity {
  const char* counter;
  const char* unit;
  double divisor;
  bool higher_is_better;
};

constexpr Quantity bandwidth{"bytes_per_second", "GB/s", 1e9, true};
constexpr Quantity latency{"latency_ns", "ns", 1, false};
constexpr Quantity flop_rate{"flops_per_second", "GFlop/s", 1e9, true};
constexpr Quantity points{"items_per_second", "Mpoints/s", 1e6, true};

/// Which footprints count. Of the cases that remain, the best is the headline.
enum class Footprint {
  any,
  l1,  ///< the typical one of that plateau of the latency curve
  l2,
  l3,
  out_of_cache,  ///< at least 4 times the last cache of the threads that ran
  memory,        ///< the largest of those
  nearest,       ///< by the distance between two ranks instead
  farthest,
};

struct Rule {
  const char* key;
  const char* title;
  Quantity quantity;
  const char* cases;  ///< matches the start of a name, so that added keys do not matter
  Footprint footprint = Footprint::any;
};

// clang-format off
const std::vector<Rule> rules{
  {"memory.triad.node", "memory triad, node", bandwidth, "membw/triad(?!.*/(scope|domain|from):)", Footprint::out_of_cache},
  {"memory.triad.socket", "memory triad, one socket", bandwidth, "membw/triad.*/scope:socket", Footprint::out_of_cache},
  {"memory.triad.core", "memory triad, one core", bandwidth, "membw/triad.*/scope:core", Footprint::out_of_cache},
  {"memory.read.node", "memory read, node", bandwidth, "membw/read(?!.*/scope:)", Footprint::out_of_cache},
  {"memory.read.socket", "memory read, one socket", bandwidth, "membw/read/scope:socket", Footprint::out_of_cache},
  {"memory.read.core", "memory read, one core", bandwidth, "membw/read/scope:core", Footprint::out_of_cache},
  {"l1.read", "L1 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l1},
  {"l2.read", "L2 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l2},
  {"l3.read", "L3 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l3},
  {"l1.latency", "L1 latency", latency, "cache/latency/", Footprint::l1},
  {"l2.latency", "L2 latency", latency, "cache/latency/", Footprint::l2},
  {"l3.latency", "L3 latency", latency, "cache/latency/", Footprint::l3},
  {"memory.latency", "memory latency", latency, "cache/latency/", Footprint::memory},
  {"flops.f64.node", "peak FP64, node", flop_rate, "membw/flops(?!.*/(scope|type):)"},
  {"flops.f32.node", "peak FP32, node", flop_rate, "membw/flops/type:f32"},
  {"flops.f64.core", "peak FP64, one core", flop_rate, "membw/flops/scope:core(?!.*/type:)"},
  {"flops.f32.core", "peak FP32, one core", flop_rate, "membw/flops/scope:core/type:f32"},
  {"stencil.ifirst.best", "stencil ifirst, best", points, "stencil/ifirst/type:f32/(?!.*operator:)"},
  {"stencil.ifirst.memory", "stencil ifirst, out of cache", points, "stencil/ifirst/type:f32/(?!.*operator:)", Footprint::memory},
  {"stencil.kfirst.best", "stencil kfirst, best", points, "stencil/kfirst/type:f32/(?!.*operator:)"},
  {"stencil.kfirst.memory", "stencil kfirst, out of cache", points, "stencil/kfirst/type:f32/(?!.*operator:)", Footprint::memory},
  {"mpi.latency.nearest", "MPI latency, nearest ranks", latency, "mpi/latency/bytes:8(?!\\d|.*/(memory|buffers):)", Footprint::nearest},
  {"mpi.latency.farthest", "MPI latency, farthest ranks", latency, "mpi/latency/bytes:8(?!\\d|.*/(memory|buffers):)", Footprint::farthest},
  {"mpi.bandwidth.nearest", "MPI bandwidth, nearest ranks", bandwidth, "mpi/bandwidth/bytes:4194304(?!\\d|.*/(memory|buffers):)", Footprint::nearest},
  {"mpi.bandwidth.farthest", "MPI bandwidth, farthest ranks", bandwidth, "mpi/bandwidth/bytes:4194304(?!\\d|.*/(memory|buffers):)", Footprint::farthest},
  {"gpu.triad", "GPU memory triad", bandwidth, "gpu/triad/", Footprint::memory},
  {"gpu.flops.f64", "GPU peak FP64", flop_rate, "gpu/flops/type:f64/"},
  {"gpu.flops.f32", "GPU peak FP32", flop_rate, "gpu/flops/type:f32/"},
  {"gpu.h2d", "host to GPU", bandwidth, "gpu/h2d/memory:pinned/engine:copy/(bytes:268435456/)?device:\\d"},
  {"gpu.d2h", "GPU to host", bandwidth, "gpu/d2h/memory:pinned/engine:copy/(bytes:268435456/)?device:\\d"},
  {"gpu.peer", "GPU to GPU", bandwidth, "gpu/peer/write/engine:copy/access:on/ways:1/(bytes:268435456/)?device:"},
  {"gpu.stencil", "GPU stencil, out of cache", points, "stencil/gpu/type:f32/nx:1024/ny:1024/nz:64(?!\\d|.*/(operator|ranks):)"},
};
// clang-format on

struct Caches {
  std::vector<CacheLevel> levels;
  double last_level_bytes = 0;  ///< of the whole node
};

Caches caches_of(const std::vector<Figure>& figures, const Json& machine) {
  const ClaimedCaches claimed = claimed_caches(machine);
  Caches caches{infer_cache_levels(figures, claimed)};
  if (claimed.empty()) return caches;
  for (const Json& cache : machine.at("caches")) {
    if (cache.at("level") != claimed.rbegin()->first) continue;
    caches.last_level_bytes += cache.at("bytes").get<double>() * cache.at("count").get<double>();
  }
  return caches;
}

/// Ranks at an unknown distance share a host.
double rank_distance(const Figure& figure) {
  constexpr std::array<std::string_view, 5> order{"l3", "numa", "socket", "node", "network"};
  const std::string name = figure.name.value("distance").value_or("l3");
  return static_cast<double>(std::ranges::find(order, name) - order.begin());
}

/// The less, the better the figure suits `wanted`; nothing if it does not at all.
std::optional<double> misfit(const Figure& figure, Footprint wanted, const Caches& caches) {
  const double bytes = figure.counter("footprint_bytes").value_or(0);
  if (wanted == Footprint::any) return 0;
  if (wanted == Footprint::nearest) return rank_distance(figure);
  if (wanted == Footprint::farthest) return -rank_distance(figure);
  if (wanted == Footprint::out_of_cache || wanted == Footprint::memory) {
    const double cache = figure.counter("cache_bytes").value_or(caches.last_level_bytes);
    if (bytes <= 0 || bytes < 4 * cache) return {};
    return wanted == Footprint::memory ? -bytes : 0;
  }
  const int number = 1 + static_cast<int>(wanted) - static_cast<int>(Footprint::l1);
  const auto level = std::ranges::find(caches.levels, number, &CacheLevel::number);
  if (level == caches.levels.end() || (level->latency != &figure && level->read != &figure))
    return {};
  return 0;
}

std::optional<Headline> apply(const Rule& rule, const std::vector<Figure>& figures,
                              const Caches& caches) {
  const Quantity& quantity = rule.quantity;
  const std::regex cases(rule.cases);
  std::optional<Headline> best;
  std::pair<double, double> best_rank;
  for (const Figure& figure : figures) {
    const auto value = figure.counter(quantity.counter);
    const auto distance = misfit(figure, rule.footprint, caches);
    // The length keeps a foreign name from exhausting the stack of std::regex.
    if (!value || !distance || figure.name.text().size() > 4096 ||
        !std::regex_search(figure.name.text(), cases, std::regex_constants::match_continuous)) {
      continue;
    }
    const std::pair rank{*distance, quantity.higher_is_better ? -*value : *value};
    if (best && rank >= best_rank) continue;
    best = {
        rule.key, rule.title, *value / quantity.divisor, quantity.unit, quantity.higher_is_better,
        figure};
    best_rank = rank;
  }
  return best;
}

}  // namespace

std::vector<Headline> headlines(const std::vector<Figure>& figures, const Json& machine) {
  const Caches caches = caches_of(figures, machine);
  std::vector<Headline> found;
  for (const Rule& rule : rules) {
    if (auto headline = apply(rule, figures, caches)) found.push_back(std::move(*headline));
  }
  return found;
}

std::vector<HeadlineKind> headline_kinds() {
  std::vector<HeadlineKind> kinds;
  kinds.reserve(rules.size());
  for (const Rule& rule : rules) {
    const auto& [counter, unit, divisor, higher_is_better] = rule.quantity;
    kinds.push_back({rule.key, rule.title, counter, unit, divisor, higher_is_better});
  }
  return kinds;
}

Json describe_headlines(const std::vector<Headline>& headlines) {
  Json list = Json::array();
  for (const Headline& headline : headlines) {
    list.push_back({{"key", headline.key},
                    {"value", headline.value},
                    {"unit", headline.unit},
                    {"better", headline.higher_is_better ? "higher" : "lower"},
                    {"spread", headline.source.spread},
                    {"samples", headline.source.samples},
                    {"case", headline.source.name.text()}});
  }
  return list;
}

}  // namespace nodebench
