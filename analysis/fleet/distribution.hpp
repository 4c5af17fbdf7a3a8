#pragma once

#include <array>
#include <string>
#include <vector>

#include "results/headlines.hpp"
#include "results/statistics.hpp"

namespace nodebench::fleet {

/// The median and the MAD of fewer nodes say nothing of any one of them.
inline constexpr int least_nodes = 3;

/// Four times a noise of 2%, so that a small group, whose MAD is uncertain, accuses nobody at that.
inline constexpr double default_threshold = 0.08;

/// One headline over the nodes of like hardware.
struct Distribution {
  static constexpr int bins = 25;
  static constexpr double bin_width = 0.02;

  HeadlineKind kind;
  int nodes = 0;
  double median = 0;
  double mad = 0;  ///< the median absolute deviation
  double min = 0;
  double max = 0;
  /// How far below and above the median `gain` may be before a node stands out.
  double slack_worse = 0;
  double slack_better = 0;
  /// Of `gain`, with the median in the middle. The outer bins take all that lies beyond them.
  std::array<int, bins> histogram{};
  std::array<int, bins> laggards{};  ///< those of them that lag
  /// The hosts without this headline, if most have it.
  std::vector<std::string> missing{};

  /// The distance from the median, as a part of it; negative is worse, whatever the unit.
  double gain(double value) const;
  bool lags(double value) const { return nodes >= least_nodes && gain(value) < -slack_worse; }
  bool leads(double value) const { return nodes >= least_nodes && gain(value) > slack_better; }
  /// The value beyond which a node lags.
  double limit() const;
};

/// Of at least one value above zero. `threshold` is the least gain or loss that stands out.
Distribution distribution_of(const HeadlineKind& kind, const std::vector<double>& values,
                             double threshold);

}  // namespace nodebench::fleet
