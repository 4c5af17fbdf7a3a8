#include "analysis/compare/cases.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "results/statistics.hpp"

namespace nodebench {
namespace {

constexpr std::array<Metric, 4> rates{{{"latency_ns", "ns", 1, false},
                                       {"items_per_second", "M items/s", 1e6},
                                       {"bytes_per_second", "GB/s", 1e9},
                                       {"flops_per_second", "GFlop/s", 1e9}}};
constexpr std::array<Metric, 4> times{{{"", "s", 1, false},
                                       {"", "ms", 1e-3, false},
                                       {"", "us", 1e-6, false},
                                       {"", "ns", 1e-9, false}}};

/// Of a Row or a Figure; 0 if it lacks the counter.
template <class Measured>
double value_of(const Measured& measured, const Metric& metric) {
  if (metric.counter.empty()) return measured.seconds / metric.divisor;
  const auto found = measured.counters.find(metric.counter);
  return found == measured.counters.end() ? 0 : found->second / metric.divisor;
}

/// The repetitions of one process share its pages, its CPUs and its moment, so they count as one.
std::vector<double> independent_values(const std::vector<const Row*>& rows, const Metric& metric) {
  std::vector<double> values;
  std::map<int, std::vector<double>> rounds;
  for (const Row* row : rows) {
    (row->round ? rounds[*row->round] : values).push_back(value_of(*row, metric));
  }
  for (const auto& [round, repetitions] : rounds) values.push_back(median(repetitions));
  return values;
}

/// Ranks on one host and on two are not alike. Empty where a log does not tell.
std::string scope_of(const Figure& figure) {
  if (figure.name.suite() != "mpi") return "";
  const auto distance = figure.name.value("distance");
  if (distance == "network" || figure.name.value("hosts")) return "network";
  return distance || !is_from_log(figure) ? "node" : "";
}

CaseName name_in_logs(const CaseName& name) {
  // nvbandwidth does not print its size, which is large unless it was told otherwise.
  if (name.suite() == "gpu") return name.without({"bytes:268435456"});
  return name.without({"stores", "distance", "program"});
}

}  // namespace

Metric common_metric(const std::vector<const Figure*>& figures) {
  std::vector<const Figure*> measured = figures;
  std::erase_if(measured, [](const Figure* figure) { return !figure || figure->error; });
  if (measured.empty()) return times.back();
  for (const Metric& rate : rates) {
    const auto has = [&](const Figure* figure) { return value_of(*figure, rate) > 0; };
    if (std::ranges::all_of(measured, has)) return rate;
  }
  for (const Metric& time : times) {
    if (value_of(*measured.front(), time) >= 1) return time;
  }
  return times.back();
}

bool is_from_log(const Figure& figure) {
  return !figure.tool.empty() && figure.tool != "google-benchmark";
}

std::string grid_of(const CaseName& name) {
  const auto side = [&](std::string_view key) { return name.value(key).value_or("?"); };
  return name.has("nx") ? side("nx") + " x " + side("ny") + " x " + side("nz") : "";
}

void AlikeCases::add(const Figure& figure) { cases_[name_in_logs(figure.name)].push_back(&figure); }

const Figure* AlikeCases::find(const CaseName& name) const {
  const auto alike = cases_.find(name_in_logs(name));
  if (alike == cases_.end()) return nullptr;
  for (const Figure* figure : alike->second) {
    const auto agrees = [&](std::string_view key) {
      const auto wanted = name.value(key);
      const auto told = figure->name.value(key);
      return !wanted || !told || wanted == told;
    };
    if (agrees("stores") && agrees("distance")) return figure;
  }
  return nullptr;
}

CaseIndex::CaseIndex(const Operand& operand) : operand_(&operand) {
  for (const Figure& figure : operand.figures) {
    cases_[figure.name].figure = &figure;
    if (is_from_log(figure)) from_logs_.add(figure);
  }
  for (const Row& row : operand.rows) cases_.at(row.name).rows.push_back(&row);
}

const Figure* CaseIndex::find(const CaseName& name) const {
  if (const auto same = cases_.find(name); same != cases_.end()) return same->second.figure;
  return from_logs_.find(name);
}

Estimate CaseIndex::estimate(const Figure& figure, const Metric& metric) const {
  Estimate estimate{.scope = scope_of(figure), .tool = figure.tool, .name = figure.name};
  if (figure.error) {
    estimate.problem = "failed: " + *figure.error;
    estimate.failed = true;
    return estimate;
  }
  const std::vector<const Row*>& rows = cases_.at(figure.name).rows;
  estimate.value = value_of(figure, metric);
  estimate.samples = samples_of(independent_values(rows, metric));
  estimate.of_rounds = rows.front()->round.has_value();
  // One round is one sample, and at least as noisy as its repetitions.
  if (estimate.samples.count == 1) {
    std::vector<double> repetitions(rows.size());
    std::ranges::transform(rows, repetitions.begin(),
                           [&](const Row* row) { return value_of(*row, metric); });
    estimate.samples.deviation_log = samples_of(repetitions).deviation_log;
  }
  // A file of aggregates alone still tells how many repetitions there were, and how they varied.
  const auto count = figure.counter("summary_samples");
  const auto variation = figure.counter("summary_cv");
  if (estimate.samples.count == 1 && !estimate.of_rounds && count > 1 && variation >= 0) {
    estimate.samples.count = static_cast<int>(std::min(*count, 1e9));
    estimate.samples.deviation_log = std::sqrt(std::log1p(*variation * *variation));
  }
  if (estimate.scope.empty() && figure.name.suite() == "mpi") {
    estimate.note = "the log does not tell whether the ranks shared a host";
  }
  return estimate;
}

std::optional<Estimate> CaseIndex::problem(const CaseName& name) const {
  if (const Figure* figure = find(name); figure && figure->error) return estimate(*figure, {});
  const auto skip = operand_->skipped.find(name);
  if (skip == operand_->skipped.end()) return {};
  return Estimate{.problem = "skipped: " + skip->second, .name = name};
}

}  // namespace nodebench
