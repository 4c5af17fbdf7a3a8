#include "analysis/compare/inference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "results/statistics.hpp"

namespace nodebench {
namespace {

/// The 97.5th percentile of Student's t. Whole degrees of freedom up to 10 come from the table, and
/// larger ones from Abramowitz and Stegun's 26.7.5, which is within 0.01% there.
double student_t(double freedom) {
  constexpr std::array table{12.7062, 4.3027, 3.1824, 2.7764, 2.5706,
                             2.4469,  2.3646, 2.3060, 2.2622, 2.2281};
  if (freedom < table.size() + 1) {
    // Rounding down widens the interval; the margin keeps 3.999999 from becoming 3.
    return table[static_cast<std::size_t>(std::clamp(freedom + 1e-9, 1.0, 10.0)) - 1];
  }
  return 1.959964 + (2.372272 + (2.822499 + 2.555849 / freedom) / freedom) / freedom;
}

double square(double x) { return x * x; }

/// Student's, with both sides as noisy as the noisier: a few rounds may have met only one state.
double student_margin(const Samples& a, const Samples& b) {
  const double freedom = a.count - 1.0 + b.count - 1.0;
  const double variance = square(std::max(a.deviation_log, b.deviation_log));
  return student_t(freedom) * std::sqrt(variance / a.count + variance / b.count);
}

double welch_margin(const Samples& a, const Samples& b) {
  const double of_a = square(a.deviation_log) / a.count;
  const double of_b = square(b.deviation_log) / b.count;
  if (a.count < 2 || b.count < 2 || of_a + of_b == 0) return 0;
  const double share = of_a / (of_a + of_b);
  const double freedom = 1 / (square(share) / (a.count - 1) + square(1 - share) / (b.count - 1));
  return student_t(freedom) * std::sqrt(of_a + of_b);
}

}  // namespace

Samples samples_of(std::vector<double> values) {
  if (values.empty() || std::ranges::min(values) <= 0) return {};
  for (double& value : values) value = std::log(value);
  return {static_cast<int>(values.size()), mean(values), standard_deviation(values)};
}

Interval figure_interval(const Samples& samples, double value) {
  if (samples.count < 1 || samples.deviation_log == 0) return {value, value};
  const double factor =
      samples.count == 1 ? 2 : student_t(samples.count - 1) / std::sqrt(samples.count);
  const double margin = factor * samples.deviation_log;
  return {std::min(value, std::exp(samples.mean_log - margin)),
          std::max(value, std::exp(samples.mean_log + margin))};
}

std::optional<Interval> ratio_interval(const Samples& first, const Samples& other) {
  if (first.count < 1 || other.count < 1 || std::max(first.count, other.count) < 2) return {};
  // Student's is too narrow where the noisier side has few samples, and Welch's where the other
  // has.
  const double margin = std::max(student_margin(first, other), welch_margin(first, other));
  const double centre = other.mean_log - first.mean_log;
  return Interval{std::exp(centre - margin), std::exp(centre + margin)};
}

}  // namespace nodebench
