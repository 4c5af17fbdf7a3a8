#include "harness/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/progress.hpp"
#include "harness/measure.hpp"
#include "harness/observe.hpp"
#include "harness/options.hpp"
#include "harness/plan.hpp"
#include "harness/report.hpp"
#include "harness/signal_watch.hpp"

namespace nodebench {
namespace {

void print_plan(const std::string& program, const Plan& plan, const Options& options) {
  if (options.list) {
    for (const Case& c : plan.cases) fmt::print("{}\n", c.name);
    return;
  }
  fmt::print("{}", format_plan(plan.cases, options));
  for (const Warning& warning : plan.warnings) print_warning(program, warning);
}

/// `report` is null on all ranks but the first. Returns whether every case passed.
bool measure_cases(const Plan& plan, const Options& options, World& world, Report* report) {
  const auto runnable = std::ranges::count_if(plan.cases, [](const Case& c) { return !c.skip; });
  int started = 0;
  bool passed = true;
  for (const Case& c : plan.cases) {
    if (c.skip) continue;
    if (report) show_progress(fmt::format("[{}/{}] {}", ++started, runnable, c.name));
    const Measurement measurement = measure(c, options.repetitions, options.min_time, world);
    passed &= !measurement.rows.front().error;
    if (report) show_progress("");
    world.together([&] {
      if (report) report->add(measurement);
    });
  }
  world.together([&] {
    if (report) report->finish(false);
  });
  if (runnable == 0) throw std::runtime_error("no case could run");
  return passed;
}

int run(const Suite& suite, int argc, const char* const* argv, World& world, SignalWatch& signals) {
  const std::string& program = suite.command.name;
  Options options{.min_time = suite.min_time};
  Command command = suite.command;
  for (Flag& flag : suite_flags(options, suite.repetitions_alias)) {
    command.flags.push_back(std::move(flag));
  }
  if (!parse_command_line(command, argc, argv)) return 0;

  const bool only_planning = options.plan || options.list;
  const Setup setup = discover_setup(options, world);
  if (!only_planning && !setup.topology.live) {
    throw UsageError(options.topology_file
                         ? "--topology describes another machine, so it needs --plan"
                         : "hwloc describes another machine; unset HWLOC_XMLFILE and "
                           "HWLOC_SYNTHETIC, or set HWLOC_THISSYSTEM=1 if it is this one");
  }
  Plan plan = suite.plan(setup);
  settle_plan(plan, setup, options.filter);
  if (only_planning) {
    if (world.rank() == 0) print_plan(program, plan, options);
    return 0;
  }
  if (plan.instead) return plan.instead();

  Sensors sensors;
  if (options.counters) {
    const std::string& refusal = sensors.counters.emplace(hardware_events()).refusal();
    if (!refusal.empty()) plan.warnings.push_back({"no_counters", refusal});
  }
  for (Case& c : plan.cases) c = observed(std::move(c), sensors);

  std::unique_ptr<Report> report;
  world.together([&] {
    if (world.rank() != 0) return;
    const std::vector<std::string> words(argv, argv + argc);
    report =
        std::make_unique<Report>(program, words, options, setup, plan, sensors.energy.status());
  });
  const auto save_partial = [&] {
    show_progress("");
    if (report) report->finish(true);
    return 0;
  };
  bool passed = false;
  signals.guard([&] { passed = measure_cases(plan, options, world, report.get()); },
                [&] { run_main(program, save_partial); });
  return passed ? 0 : 1;
}

}  // namespace

int run_suite(const Suite& suite, int argc, const char* const* argv) {
  const std::string& program = suite.command.name;
  SignalWatch signals;
  // A world that cannot be made has no rank 0, so the launcher's first task speaks.
  const auto in_world = [&] {
    const auto world = suite.make_world ? suite.make_world() : std::make_unique<World>();
    return run_main(
        program, [&] { return run(suite, argc, argv, *world, signals); }, world->rank() != 0);
  };
  return run_main(program, in_world, current_task().index != 0);
}

}  // namespace nodebench
