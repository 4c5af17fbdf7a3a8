#pragma once

#include <optional>
#include <vector>

namespace nodebench {

/// Independent measurements of one figure. Their logarithms are kept, since noise scales with the
/// figure and a difference of logarithms is a ratio.
struct Samples {
  int count = 0;
  double mean_log = 0;
  double deviation_log = 0;
};

/// None are counted if one is not above zero.
Samples samples_of(std::vector<double> values);

struct Interval {
  double low = 0;
  double high = 0;
};

/// The 95% confidence interval of a figure whose median is `value`. A lone sample is as uncertain
/// as its repetitions vary.
Interval figure_interval(const Samples& samples, double value);

/// The 95% confidence interval of `other` over `first`. A lone sample is taken to be at least as
/// noisy as the other side; with one on each side there is no interval.
std::optional<Interval> ratio_interval(const Samples& first, const Samples& other);

}  // namespace nodebench
