#include "membw/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"
#include "membw/stream.hpp"

namespace nodebench::membw {
namespace {

// Footprints, as multiples of the cache in use. By default every kernel has that of a triad under
// STREAM's rule of four for each array: with less, a cache that resists thrashing inflates `read`.
constexpr std::uint64_t default_multiple = 12;
constexpr std::uint64_t least_multiple = 4;
// Hypervisors and firmware may not report the outermost cache.
constexpr std::uint64_t hidden_cache_guard = 384 * mib;

struct ScopedTeam {
  Placement placement;
  std::string scope_key;
  std::string keys;
};

/// The part of `team` on its first socket.
Placement first_socket(const Setup& setup, const Placement& team) {
  const int package = setup.topology.cpu(team.cpus.front()).package;
  PlacementOptions options = setup.placement_options;
  options.cpus = team.cpus;
  std::erase_if(*options.cpus, [&](int id) { return setup.topology.cpu(id).package != package; });
  if (options.cpus == team.cpus) return team;
  options.threads =
      std::max<int>(1, static_cast<int>(team.threads * options.cpus->size() / team.cpus.size()));
  return place(setup.topology, setup.launch, options);
}

std::vector<ScopedTeam> teams_of(const std::vector<Scope>& scopes, const Setup& setup) {
  const auto wanted = [&](Scope scope) { return std::ranges::count(scopes, scope) > 0; };
  std::vector<ScopedTeam> teams;
  for (const auto& [placement, keys] : setup.teams) {
    if (wanted(Scope::node)) teams.push_back({placement, "", keys});
    const Placement socket = first_socket(setup, placement);
    const bool measured_as_node = wanted(Scope::node) && socket.cpus == placement.cpus;
    if (wanted(Scope::socket) && !measured_as_node)
      teams.push_back({socket, "/scope:socket", keys});
  }
  if (wanted(Scope::core)) {
    teams.push_back({setup.one_core.placement, "/scope:core", setup.one_core.keys});
  }
  return teams;
}

/// Smaller than the default where memory is short, but never so small that the cache is measured:
/// the harness then skips the case for the memory that it needs.
std::uint64_t default_footprint(std::uint64_t cache, const Setup& setup, Plan& plan) {
  const std::uint64_t wanted = round_up(default_multiple * cache, 6 * mib);
  const std::uint64_t fitting = setup.max_memory / (6 * mib) * (6 * mib);
  if (wanted <= fitting) return std::max(wanted, std::min(hidden_cache_guard, fitting));
  if (fitting < least_multiple * cache) return round_up(least_multiple * cache, 6 * mib);
  add_warning(plan.warnings,
              {"arrays_shrunk",
               fmt::format("the arrays take {} instead of {} to fit in memory, so the {} of cache "
                           "may inflate the figures; raise --max-memory if there is more",
                           format_bytes(fitting), format_bytes(wanted), format_bytes(cache))});
  return fitting;
}

std::string case_name(const Stream& stream, const Options& options, const ScopedTeam& team) {
  const Kernel& kernel = kernel_of(stream.op);
  std::string name = fmt::format("membw/{}", kernel.name);
  if (kernel.stores > 0) {
    name += stream.stores == Stores::regular ? "/stores:regular" : "/stores:streaming";
  }
  name += team.scope_key;
  if (stream.type == Type::f32) name += "/type:f32";
  if (options.size) name += fmt::format("/size:{}", *options.size);
  return name + team.keys;
}

void add_cases(const Options& options, const Setup& setup, const ScopedTeam& team, Type type,
               Plan& plan) {
  const std::uint64_t cache = cache_in_use(setup.topology, team.placement.cpus, plan.warnings);
  const std::uint64_t footprint = options.size ? 0 : default_footprint(cache, setup, plan);
  if (options.size && *options.size < least_multiple * cache) {
    add_warning(plan.warnings,
                {"arrays_in_cache",
                 fmt::format("--size {} is under 4 times the {} of cache in use, so the figures "
                             "are not those of memory; leave --size out to measure memory",
                             format_bytes(*options.size), format_bytes(cache))});
  }
  for (const Kernel& kernel : kernels) {
    for (const Stores stores : {Stores::regular, Stores::streaming}) {
      if (stores == Stores::streaming && kernel.stores == 0) continue;
      const Stream stream{kernel.op, type, stores, setup.isa,
                          options.size.value_or(footprint / kernel.arrays())};
      Case c = stream_case(case_name(stream, options, team), stream, team.placement);
      if (stores == Stores::regular && kernel.stores > 0) {
        // A regular store first reads its line from memory, unless the CPU sees that it need not.
        c.rates["traffic_bytes_per_second"] = c.bytes + c.bytes / kernel.arrays();
      }
      plan.cases.push_back(std::move(c));
    }
  }
}

}  // namespace

std::uint64_t cache_in_use(const Topology& topology, const IdList& cpus,
                           std::vector<Warning>& warnings) {
  // Inner caches count too, since an L3 is often a victim cache that holds other lines than they.
  std::uint64_t bytes = 0;
  for (const Cache& cache : topology.caches) {
    const auto in_use = [&](int cpu) { return contains(cpus, cpu); };
    if (cache.level > 1 && std::ranges::any_of(cache.cpus, in_use)) bytes += cache.bytes;
  }
  if (bytes > 0) return bytes;
  add_warning(warnings, {"unknown_caches",
                         "the topology has no cache sizes, so 4 MiB a core and at least 128 MiB "
                         "are assumed; set the sizes yourself if the caches are larger"});
  return std::max(128 * mib, 4 * mib * topology.count_cores(cpus));
}

Plan plan(const Options& options, const Setup& setup) {
  Plan plan;
  for (const ScopedTeam& team : teams_of(options.scopes, setup)) {
    for (const Type type : options.types) add_cases(options, setup, team, type, plan);
  }
  return plan;
}

}  // namespace nodebench::membw
