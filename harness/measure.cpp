// The adapter to Google Benchmark, which chooses the iteration count and repeats the runs.

#include "harness/measure.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <exception>
#include <stdexcept>

namespace nodebench {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const auto iterations = static_cast<double>(run.iterations);
      Row row{.iterations = run.iterations,
              .seconds = run.real_accumulated_time / iterations,
              .cpu_seconds = run.cpu_accumulated_time / iterations};
      for (const auto& [key, counter] : run.counters) row.counters[key] = counter.value;
      rows.push_back(std::move(row));
    }
  }

  std::vector<Row> rows;
};

/// The library also takes its flags from BENCHMARK_* variables; these would act behind our back.
void reset_library() {
  std::array<std::string, 5> words{"nodebench", "--benchmark_out=", "--benchmark_list_tests=false",
                                   "--benchmark_report_aggregates_only=false",
                                   "--benchmark_display_aggregates_only=false"};
  std::array<char*, words.size()> argv{};
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  int argc = argv.size();
  benchmark::Initialize(&argc, argv.data());
  benchmark::ClearRegisteredBenchmarks();
}

/// Every rank returns the same time, so that all make the same number of runs.
double run_once(Workload& workload, benchmark::State& state, World& world) {
  double seconds = 0;
  world.together([&] {
    seconds = workload.run(state.max_iterations);
    for (const auto& [key, value] : workload.counters()) state.counters[key] = value;
  });
  seconds = world.max(seconds);
  if (!std::isfinite(seconds) || seconds < 0) throw std::runtime_error("the clock gave no time");
  return seconds;
}

std::vector<Row> repeat(const Case& c, Workload& workload, int repetitions, double min_time,
                        World& world) {
  // The library catches nothing, and crashes if only some repetitions report an error. So after a
  // failure it is fed times that end its loop, and the failure is thrown once it has returned.
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      double seconds = min_time;
      try {
        if (!failure) seconds = run_once(workload, state, world);
      } catch (...) {
        failure = std::current_exception();
      }
      state.SetIterationTime(seconds);
    }
  };
  reset_library();
  auto* registered = benchmark::RegisterBenchmark("case", body);
  registered->UseManualTime()->Repetitions(repetitions);
  if (c.iterations) {
    registered->Iterations(*c.iterations);
  } else {
    registered->MinTime(min_time);
  }
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "case");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return collector.rows;
}

void add_counters(Row& row, const Case& c, const Findings& findings, int ranks) {
  if (row.seconds == 0) throw std::runtime_error("the run was too short for the clock");
  Counters amounts = c.rates;
  if (c.bytes > 0) amounts["bytes_per_second"] = c.bytes;
  if (c.flops > 0) amounts["flops_per_second"] = c.flops;
  if (c.items > 0) amounts["items_per_second"] = c.items;
  for (const auto& [key, amount] : amounts) row.counters.emplace(key, amount / row.seconds);
  if (c.dependents > 0) row.counters.emplace("latency_ns", row.seconds * 1e9 / c.dependents);
  row.counters.insert(findings.counters.begin(), findings.counters.end());
  row.counters.insert(c.counters.begin(), c.counters.end());
  row.counters.emplace("cpu_threads", c.placement.threads);
  row.counters.emplace("footprint_bytes", c.footprint_bytes);
  if (ranks > 1) row.counters.emplace("ranks", ranks);
}

}  // namespace

Measurement measure(const Case& c, int repetitions, double min_time, World& world) {
  try {
    std::unique_ptr<Workload> workload;
    world.together([&] { workload = c.make_workload(); });
    Measurement measured{repeat(c, *workload, repetitions, min_time, world)};
    world.together([&] { measured.findings = workload->verify(); });
    for (Row& row : measured.rows) {
      row.name = c.name;
      add_counters(row, c, measured.findings, world.size());
    }
    return measured;
  } catch (const std::exception& error) {
    return {{{.name = c.name, .error = error.what()}}};
  }
}

}  // namespace nodebench
