#include "analysis/fleet/distribution.hpp"

#include <algorithm>
#include <cmath>

#include "results/statistics.hpp"

namespace nodebench::fleet {
namespace {

/// Under normal noise.
constexpr double deviations_per_mad = 1.4826;
/// Noise goes that far once in 94,000 figures, which is 0.03% of nodes with 32 headlines. The usual
/// 3.5 would accuse 0.7% of them.
constexpr double deviations_worse = 4.25;
/// A fast node does no harm, so it is named only beyond all doubt.
constexpr double deviations_better = 6;

}  // namespace

double Distribution::gain(double value) const {
  return (kind.metric.higher_is_better ? 1 : -1) * (value / median - 1);
}

double Distribution::limit() const {
  return median * (kind.metric.higher_is_better ? std::max(0.0, 1 - slack_worse) : 1 + slack_worse);
}

Distribution distribution_of(const HeadlineKind& kind, const std::vector<double>& values,
                             double threshold) {
  Distribution found{.kind = kind,
                     .nodes = static_cast<int>(values.size()),
                     .median = median(values),
                     .min = std::ranges::min(values),
                     .max = std::ranges::max(values)};
  std::vector<double> distances = values;
  for (double& value : distances) value = std::abs(value - found.median);
  found.mad = median(distances);
  const double deviation = deviations_per_mad * found.mad / found.median;
  found.slack_worse = std::max(threshold, deviations_worse * deviation);
  found.slack_better = std::max(threshold, deviations_better * deviation);

  constexpr double middle = (Distribution::bins - 1) / 2.0;
  for (const double value : values) {
    const double steps = std::round(found.gain(value) / Distribution::bin_width);
    const auto bin = static_cast<std::size_t>(middle + std::clamp(steps, -middle, middle));
    ++found.histogram[bin];
    if (found.lags(value)) ++found.laggards[bin];
  }
  return found;
}

}  // namespace nodebench::fleet
