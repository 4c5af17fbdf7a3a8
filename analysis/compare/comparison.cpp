#include "analysis/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/compare/lines.hpp"
#include "common/error.hpp"
#include "common/pattern.hpp"
#include "common/text.hpp"
#include "results/doubts.hpp"

namespace nodebench {
namespace {

using Lines = std::vector<ComparisonLine>;

std::string unlikeness(const Conditions& a, const Conditions& b) {
  if (a.distance == "" || b.distance == "") return "the distance between the ranks is unknown";
  if (a.distance != b.distance)
    return fmt::format("ranks at {} against {}", b.distance.value_or("?"),
                       a.distance.value_or("?"));
  if (a.grid != b.grid) return "different grids";
  if (a.share == b.share || (a.threads > 0 && a.threads == b.threads)) return "";
  return fmt::format("{} against {}", b.share.empty() ? "the whole" : b.share,
                     a.share.empty() ? "the whole" : a.share);
}

/// Why the ratio of two values says nothing of their machines; empty if it does.
std::string unlikeness(const Estimate& a, const Estimate& b) {
  const auto just_one = [&](const auto& holds) { return holds(a) != holds(b); };
  if (just_one([](const Estimate& e) { return e.origin == Origin::data_sheet; })) {
    return "a data sheet against a measurement";
  }
  if (just_one([](const Estimate& e) { return e.tool == "gtbench"; })) {
    return "gtbench is a different program";
  }
  if (!a.scope.empty() && !b.scope.empty() &&
      just_one([](const Estimate& e) { return e.scope == "network"; })) {
    return "ranks on one host against ranks on two";
  }
  return unlikeness(a.conditions, b.conditions);
}

std::optional<Interval> interval_of(const Estimate& first, const Estimate& other, double ratio) {
  if (first.origin == Origin::data_sheet) return Interval{ratio, ratio};
  const auto interval = ratio_interval(first.samples, other.samples);
  if (!interval) return {};
  // The interval is about means and the ratio about medians; a verdict needs both.
  return Interval{std::min(interval->low, ratio), std::max(interval->high, ratio)};
}

void keep_matching(Lines& lines, const std::string& filter) {
  if (filter.empty()) return;
  const auto matches = matcher_of("--filter", filter, true);
  std::erase_if(lines,
                [&](const auto& line) { return !matches(line.key) && !matches(line.title); });
}

bool has_ratio(const ComparisonLine& line) {
  return std::ranges::any_of(line.contrasts, [](const auto& one) { return one && one->ratio; });
}

bool counts(const ComparisonLine& line) {
  return std::ranges::any_of(line.contrasts, [](const auto& one) { return one && one->counts; });
}

bool has_failure(const ComparisonLine& line) {
  return std::ranges::any_of(line.estimates, [](const auto& one) { return one && one->failed(); });
}

/// Whether a figure of the line is in the score already: a case that gives two headlines, or as the
/// measurement whose limit this is.
bool repeats(const ComparisonLine& line, std::size_t operand,
             std::set<std::pair<std::size_t, std::string>>& counted) {
  std::vector<std::pair<std::size_t, std::string>> figures;
  for (const std::size_t side : {std::size_t{0}, operand}) {
    const Estimate& estimate = *line.estimates[side];
    figures.emplace_back(side, estimate.origin == Origin::measured
                                   ? estimate.source()
                                   : line.key.substr(0, line.key.find(limit_suffix)));
  }
  if (counted.contains(figures[0]) || counted.contains(figures[1])) return true;
  counted.insert(figures.begin(), figures.end());
  return false;
}

std::optional<Score> score_of(const Lines& lines, std::size_t operand, bool of_headlines) {
  Score score;
  double sum = 0;
  std::set<std::pair<std::size_t, std::string>> counted;
  for (const ComparisonLine& line : lines) {
    const auto& found = line.contrasts[operand];
    if (line.is_headline != of_headlines || !found || !found->counts) continue;
    if (repeats(line, operand, counted)) continue;
    sum += (line.metric.higher_is_better ? 1 : -1) * std::log(*found->ratio);
    score.keys.push_back(line.key);
  }
  if (score.keys.empty()) return {};
  score.value = std::exp(sum / static_cast<double>(score.keys.size()));
  return score;
}

}  // namespace

std::string to_string(Verdict verdict) {
  return std::array{"better", "worse", "within noise",
                    "not comparable"}[static_cast<std::size_t>(verdict)];
}

Contrast contrast(const Estimate& first, const Estimate& other, bool higher_is_better,
                  double threshold) {
  if (!first.value || !other.value) {
    if (first.failed() || other.failed()) return {.reason = "a case failed"};
    const Estimate& absent = first.value ? other : first;
    return {.reason = absent.absence == "skipped" ? "a case was skipped" : absent.problem};
  }
  for (const Estimate* estimate : {&first, &other}) {
    if (estimate->conditions.invalid)
      return {.reason = format_invalid(*estimate->conditions.invalid)};
  }
  const double ratio = *other.value / *first.value;
  if (*first.value <= 0 || ratio <= 0 || !std::isnormal(ratio)) {
    return {.reason = "a figure is zero or out of range"};
  }
  Contrast found{.ratio = ratio, .reason = unlikeness(first, other)};
  if (!found.reason.empty()) return found;
  found.counts = true;
  found.interval = interval_of(first, other, ratio);
  if (!found.interval) {
    found.reason = "too few samples to tell the noise";
  } else if (std::abs(ratio - 1) < threshold ||
             (found.interval->low <= 1 && found.interval->high >= 1)) {
    found.verdict = Verdict::within_noise;
  } else {
    found.verdict = (ratio > 1) == higher_is_better ? Verdict::better : Verdict::worse;
  }
  return found;
}

Comparison compare(const std::vector<Operand>& operands, const CompareOptions& options) {
  Comparison comparison{.threshold = options.threshold};
  for (const Operand& operand : operands) comparison.names.push_back(operand.name);
  const std::vector<CaseIndex> indices(operands.begin(), operands.end());

  Lines& lines = comparison.lines = headline_lines(operands, indices, options.threshold);
  Lines cases = case_lines(operands, indices, options.threshold);
  keep_matching(lines, options.filter);
  keep_matching(cases, options.filter);
  const auto only_cases = [&](auto holds) {
    return std::ranges::none_of(lines, holds) && std::ranges::any_of(cases, holds);
  };
  const bool by_cases = lines.empty() || only_cases(has_ratio) || only_cases(counts);
  for (ComparisonLine& line : cases) {
    if (options.all || by_cases || has_failure(line)) lines.push_back(std::move(line));
  }
  if (lines.empty() && !options.filter.empty()) {
    throw UsageError(fmt::format("--filter: no headline or case matches '{}'; --all lists them",
                                 printable(options.filter)));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    comparison.scores.push_back(score_of(lines, i, !by_cases));
  }
  return comparison;
}

}  // namespace nodebench
