#include "results/headlines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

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
constexpr Quantity flops{"flops_per_second", "GFlop/s", 1e9, true};
constexpr Quantity points{"items_per_second", "Mpoints/s", 1e6, true};

/// Which footprints count. Of the cases that remain, the best is the headline.
enum class Footprint {
  any,
  l1,  ///< the one most safely inside that cache
  l2,
  l3,
  memory,  ///< the largest, if it is at least 4 times the last cache of the threads that ran
  largest,
  nearest,  ///< by the distance between two ranks instead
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
  {"memory.triad.node", "memory triad, node", bandwidth, "membw/triad(?!.*/scope:)", Footprint::memory},
  {"memory.triad.socket", "memory triad, one socket", bandwidth, "membw/triad.*/scope:socket", Footprint::memory},
  {"memory.triad.core", "memory triad, one core", bandwidth, "membw/triad.*/scope:core", Footprint::memory},
  {"memory.read.node", "memory read, node", bandwidth, "membw/read(?!.*/scope:)", Footprint::memory},
  {"memory.read.socket", "memory read, one socket", bandwidth, "membw/read/scope:socket", Footprint::memory},
  {"memory.read.core", "memory read, one core", bandwidth, "membw/read/scope:core", Footprint::memory},
  {"l1.read", "L1 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l1},
  {"l2.read", "L2 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l2},
  {"l3.read", "L3 read, one core", bandwidth, "cache/read/scope:core/", Footprint::l3},
  {"l1.latency", "L1 latency", latency, "cache/latency/", Footprint::l1},
  {"l2.latency", "L2 latency", latency, "cache/latency/", Footprint::l2},
  {"l3.latency", "L3 latency", latency, "cache/latency/", Footprint::l3},
  {"memory.latency", "memory latency", latency, "cache/latency/", Footprint::memory},
  {"stencil.ifirst.best", "stencil ifirst, best", points, "stencil/ifirst/type:f32/(?!.*operator:)"},
  {"stencil.ifirst.memory", "stencil ifirst, out of cache", points, "stencil/ifirst/type:f32/(?!.*operator:)", Footprint::memory},
  {"stencil.kfirst.best", "stencil kfirst, best", points, "stencil/kfirst/type:f32/(?!.*operator:)"},
  {"stencil.kfirst.memory", "stencil kfirst, out of cache", points, "stencil/kfirst/type:f32/(?!.*operator:)", Footprint::memory},
  {"mpi.latency.nearest", "MPI latency, nearest ranks", latency, "mpi/latency/bytes:8(?!\\d|.*/(memory|buffers):)", Footprint::nearest},
  {"mpi.latency.farthest", "MPI latency, farthest ranks", latency, "mpi/latency/bytes:8(?!\\d|.*/(memory|buffers):)", Footprint::farthest},
  {"mpi.bandwidth.nearest", "MPI bandwidth, nearest ranks", bandwidth, "mpi/bandwidth/bytes:4194304(?!\\d|.*/(memory|buffers):)", Footprint::nearest},
  {"mpi.bandwidth.farthest", "MPI bandwidth, farthest ranks", bandwidth, "mpi/bandwidth/bytes:4194304(?!\\d|.*/(memory|buffers):)", Footprint::farthest},
  {"gpu.triad", "GPU memory triad", bandwidth, "gpu/triad/", Footprint::memory},
  {"gpu.flops.f64", "GPU peak FP64", flops, "gpu/flops/type:f64/"},
  {"gpu.flops.f32", "GPU peak FP32", flops, "gpu/flops/type:f32/"},
  {"gpu.h2d", "host to GPU", bandwidth, "gpu/h2d/memory:pinned/engine:copy/(bytes:268435456/)?device:\\d"},
  {"gpu.d2h", "GPU to host", bandwidth, "gpu/d2h/memory:pinned/engine:copy/(bytes:268435456/)?device:\\d"},
  {"gpu.peer", "GPU to GPU", bandwidth, "gpu/peer/write/engine:copy/access:on/ways:1/(bytes:268435456/)?device:"},
  {"gpu.stencil", "GPU stencil, out of cache", points, "stencil/gpu/type:f32/nx:1024/ny:1024/nz:64(?!\\d|.*/(operator|ranks):)"},
};
// clang-format on

/// The largest cache of a level, and how many of that level there are.
struct Level {
  double bytes = 0;
  double count = 0;
};
using Levels = std::map<int, Level>;

Levels levels_of(const Json& machine) {
  Levels levels;
  if (!machine.contains("caches")) return levels;
  for (const Json& cache : machine.at("caches")) {
    Level& level = levels[cache.at("level")];
    level.bytes = std::max(level.bytes, cache.at("bytes").get<double>());
    level.count += cache.at("count").get<double>();
  }
  return levels;
}

/// Ranks at an unknown distance share a host.
double rank_distance(const Figure& figure) {
  constexpr std::array<std::string_view, 5> order{"l3", "numa", "socket", "node", "network"};
  const std::string name = name_value(figure.name, "distance").value_or("l3");
  return static_cast<double>(std::ranges::find(order, name) - order.begin());
}

/// The less, the better the figure suits `wanted`; nothing if it does not at all.
std::optional<double> misfit(const Figure& figure, Footprint wanted, const Levels& levels) {
  const double bytes = figure.counter("footprint_bytes").value_or(0);
  if (wanted == Footprint::any) return 0;
  if (wanted == Footprint::largest) return -bytes;
  if (wanted == Footprint::nearest) return rank_distance(figure);
  if (wanted == Footprint::farthest) return -rank_distance(figure);
  if (wanted == Footprint::memory) {
    const Level last = levels.empty() ? Level{} : levels.rbegin()->second;
    const double cache = figure.counter("cache_bytes").value_or(last.bytes * last.count);
    return bytes > 0 && bytes >= 4 * cache ? std::optional(-bytes) : std::nullopt;
  }
  const int number = 1 + static_cast<int>(wanted) - static_cast<int>(Footprint::l1);
  if (!levels.contains(number)) return {};
  // Midway between the level below and this one, on a logarithmic scale.
  const double upper = levels.at(number).bytes;
  const double lower = levels.contains(number - 1) ? levels.at(number - 1).bytes : upper / 4;
  if (bytes <= lower || bytes >= upper) return {};
  return std::abs(std::log(bytes / std::sqrt(lower * upper)));
}

std::optional<Headline> apply(const Rule& rule, const std::vector<Figure>& figures,
                              const Levels& levels) {
  const Quantity& quantity = rule.quantity;
  const std::regex cases(rule.cases);
  std::optional<Headline> best;
  std::pair<double, double> best_rank;
  for (const Figure& figure : figures) {
    const auto value = figure.counter(quantity.counter);
    const auto distance = misfit(figure, rule.footprint, levels);
    // The length keeps a foreign name from exhausting the stack of std::regex.
    if (!value || !distance || figure.name.size() > 4096 ||
        !std::regex_search(figure.name, cases, std::regex_constants::match_continuous)) {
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
  const Levels levels = levels_of(machine);
  std::vector<Headline> found;
  for (const Rule& rule : rules) {
    if (auto headline = apply(rule, figures, levels)) found.push_back(std::move(*headline));
  }
  return found;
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
                    {"case", headline.source.name}});
  }
  return list;
}

}  // namespace nodebench
