#include "harness/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace nodebench {
namespace {

std::vector<RankPlace> gather_places(World& world, const IdSet& cpus) {
  std::vector<RankPlace> places;
  for (const std::string& text : world.all_gather(format_ids(cpus) + ' ' + host_name())) {
    const std::size_t space = text.find(' ');
    places.push_back({text.substr(space + 1), parse_id_set(text.substr(0, space))});
  }
  return places;
}

/// Ranks that the launcher left with one mask would all pin to its first CPUs, so they divide it.
void place_ranks(Setup& setup) {
  World& world = *setup.world;
  PlacementOptions& options = setup.placement_options;
  world.together([&] { place(setup.topology, setup.launch, {.cpus = options.cpus}); });
  IdSet mask = options.cpus.value_or(setup.launch.cpus);

  const std::vector<RankPlace> launched = gather_places(world, mask);
  const std::string host = launched[world.rank()].host;
  const auto alike = [&](const RankPlace& rank) { return rank.host == host && rank.cpus == mask; };
  if (options.pin != Pin::none) {
    const auto index = std::count_if(launched.begin(), launched.begin() + world.rank(), alike);
    mask = share_of_mask(setup.topology, mask, static_cast<int>(index),
                         static_cast<int>(std::ranges::count_if(launched, alike)));
  }
  if (mask != launched[world.rank()].cpus) setup.launch.slurm_cpus_per_task.reset();
  setup.launch.cpus = mask;
  if (options.cpus) options.cpus = mask;
  setup.launch.task.on_this_host =
      static_cast<int>(std::ranges::count(launched, host, &RankPlace::host));
  setup.ranks = gather_places(world, mask);
}

bool processes_share_cpus(const Setup& setup) {
  if (setup.ranks.size() == 1) {  // independent tasks know only their number
    return setup.launch.task.on_this_host * setup.launch.cpus.size() >
           static_cast<int>(setup.topology.cpus.size());
  }
  std::set<std::pair<std::string_view, int>> taken;
  for (const RankPlace& rank : setup.ranks) {
    for (const int cpu : rank.cpus) {
      if (!taken.emplace(rank.host, cpu).second) return true;
    }
  }
  return false;
}

Isa choose_isa(const Topology& topology, const std::optional<std::string>& name) {
  const std::vector<Isa> isas = isas_of(topology);
  try {
    return name ? parse_isa(*name, isas) : isas.front();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--isa: {}", error.what()));
  }
}

std::uint64_t memory_budget(const Setup& setup, const SetupOptions& options,
                            std::uint64_t available) {
  const int sharers = setup.launch.task.on_this_host;
  if (options.max_memory) return std::min(*options.max_memory, available) / sharers;
  const MemoryPolicy& policy = setup.one_core.placement.memory;
  const bool bound = policy.kind == MemoryPolicy::Kind::bind;
  std::uint64_t capacity = 0;
  for (const NumaNode& node : setup.topology.nodes) {
    const bool usable = bound ? policy.nodes.contains(node.id)
                              : node.is_host_memory() && setup.launch.nodes.contains(node.id);
    if (usable) capacity += node.bytes;
  }
  // MemAvailable is the only figure where hwloc has none.
  const std::uint64_t share = std::min(available, capacity > 0 ? capacity : available) / sharers;
  return std::min(share, setup.launch.address_space.value_or(share)) / 5 * 4;
}

}  // namespace

Keys Setup::keys_of(const PlacementOptions& options) const {
  Keys keys;
  if (options.threads) keys.emplace_back("threads", *options.threads);
  if (options.cpus) keys.emplace_back("cpus", format_ids(*options.cpus));
  if (options.pin != Pin::spread)
    keys.emplace_back("pin", options.pin == Pin::none ? "none" : "compact");
  if (options.smt) keys.emplace_back("smt", "on");
  if (const auto& memory = options.memory) {
    const bool is_bound = memory->kind == MemoryPolicy::Kind::bind;
    const char* kind = memory->kind == MemoryPolicy::Kind::interleave ? "interleave" : "local";
    keys.emplace_back("mem", is_bound ? format_ids(memory->nodes) : kind);
  }
  if (options.pages != Pages::automatic) {
    keys.emplace_back("pages", options.pages == Pages::huge ? "huge" : "small");
  }
  if (isa_is_forced) keys.emplace_back("isa", to_string(isa));
  return keys;
}

Setup make_setup(Topology topology, Launch launch, const SetupOptions& options,
                 std::uint64_t available_memory, World& world) {
  Setup setup{.topology = std::move(topology),
              .launch = std::move(launch),
              .placement_options = options.placement,
              .isa_is_forced = options.isa.has_value(),
              .world = &world};
  world.together([&] { setup.isa = choose_isa(setup.topology, options.isa); });
  setup.ranks = {{host_name(), setup.launch.cpus}};
  if (world.size() > 1) place_ranks(setup);
  if (processes_share_cpus(setup)) {
    setup.warnings.push_back({"shared_cpus",
                              "several processes may run on the same CPUs and slow each other; "
                              "give each its own with `srun -c N` or `mpirun --map-by slot:PE=N`"});
  }

  const auto named = [&](std::optional<int> threads, bool in_name) {
    PlacementOptions own = setup.placement_options;
    PlacementOptions asked = options.placement;  // the name is the same on every rank
    own.threads = threads;
    if (in_name) asked.threads = threads;
    return NamedPlacement{place(setup.topology, setup.launch, own), setup.keys_of(asked)};
  };
  world.together([&] {
    for (const int threads : std::set(options.threads.begin(), options.threads.end())) {
      setup.teams.push_back(named(threads, true));
    }
    if (setup.teams.empty()) setup.teams.push_back(named({}, false));
    setup.one_core = named(1, false);
  });
  setup.max_memory = memory_budget(setup, options, available_memory);
  return setup;
}

}  // namespace nodebench
