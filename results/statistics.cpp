#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace nodebench {
namespace {

std::pair<double, double> middle_two(std::vector<double> values) {
  std::ranges::sort(values);
  return {values[(values.size() - 1) / 2], values[values.size() / 2]};
}

}  // namespace

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(const std::vector<double>& values) {
  const auto [low, high] = middle_two(values);
  return std::midpoint(low, high);
}

double median_rate(const std::vector<double>& rates) {
  const auto [low, high] = middle_two(rates);
  return low > 0 ? low * (high / std::midpoint(low, high)) : std::midpoint(low, high);
}

double standard_deviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double coefficient_of_variation(const std::vector<double>& values) {
  const double centre = mean(values);
  return centre == 0 ? 0 : standard_deviation(values) / centre;
}

double spread(const std::vector<double>& values) {
  const double centre = median(values);
  const auto [smallest, largest] = std::ranges::minmax(values);
  return centre == 0 ? 0 : (largest - smallest) / centre;
}

}  // namespace nodebench
