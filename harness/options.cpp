#include "harness/options.hpp"

#include <fmt/core.h>

#include <limits>

#include "common/tag_flag.hpp"
#include "common/units.hpp"
#include "topo/limits.hpp"
#include "topo/placement_flags.hpp"

namespace nodebench {

Flags setup_flags(Options& options) {
  Flags flags = placement_flags(options.setup.placement, options.setup.threads);
  flags.insert(
      flags.end(),
      {value_flag("--isa", "NAME", "Force a SIMD target; `compiler` runs the plain loops",
                  options.setup.isa, parse_isa),
       value_flag("--max-memory", "SIZE", "For the whole host; default 80% of what is available",
                  options.setup.max_memory, parse_size),
       value_flag("--topology", "FILE", "Plan for another machine's hwloc XML",
                  options.topology_file, parse_text),
       value_flag("--label", "NAME", "Name the machine", options.label, parse_text),
       tag_flag(options.tags)});
  return flags;
}

Flags suite_flags(Options& options, const std::string& repetitions_alias) {
  const auto format =
      one_of<Format>({{"console", Format::console}, {"json", Format::json}, {"csv", Format::csv}});
  const auto repetitions = integer_in(1, 100000);
  Flags flags = setup_flags(options);
  flags.insert(
      flags.end(),
      {switch_flag("--plan", "Print cases, CPUs, memory, skips and duration; measure nothing",
                   options.plan),
       switch_flag("--counters", "Count cycles, instructions and cache misses", options.counters),
       value_flag("--benchmark_filter", "REGEX", "Only cases that match; -REGEX for the others",
                  options.filter, parse_text),
       switch_flag("--benchmark_list_tests", "Print the names of the cases", options.list),
       value_flag("--benchmark_repetitions", "N", "Default 5", options.repetitions, repetitions),
       value_flag("--benchmark_min_time", "SECONDS",
                  fmt::format("For each repetition; default {}", options.min_time),
                  options.min_time, parse_seconds),
       value_flag("--benchmark_format", "console|json|csv", "Of stdout", options.format, format),
       value_flag("--benchmark_out", "FILE", "Save the result; %h is the host, %r the task",
                  options.out, parse_text),
       value_flag("--benchmark_out_format", "json|csv|console", "Of that file", options.out_format,
                  format)});
  if (!repetitions_alias.empty()) {
    flags.push_back(value_flag(repetitions_alias, "N", "The same as --benchmark_repetitions",
                               options.repetitions, repetitions));
  }
  return flags;
}

Setup discover_setup(const Options& options, World& world) {
  Topology topology;
  Launch launch;
  std::uint64_t available = std::numeric_limits<std::uint64_t>::max();
  world.together([&] {
    topology = options.topology_file ? xml_topology(*options.topology_file) : live_topology();
    launch = topology.live ? current_launch(topology) : unrestricted_launch(topology);
    if (topology.live) available = available_memory();
  });
  return make_setup(std::move(topology), std::move(launch), options.setup, available, world);
}

}  // namespace nodebench
