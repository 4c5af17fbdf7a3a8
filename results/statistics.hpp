#pragma once

#include <vector>

namespace nodebench {

// Each takes at least one value.

double mean(const std::vector<double>& values);
double median(const std::vector<double>& values);
/// The rate that belongs to the median time: of an even count, the harmonic mean of the middle two.
double median_rate(const std::vector<double>& rates);
/// Of a sample; 0 for one value.
double standard_deviation(const std::vector<double>& values);
/// Standard deviation over mean; 0 if the mean is.
double coefficient_of_variation(const std::vector<double>& values);
/// (largest - smallest) / median; 0 if the median is.
double spread(const std::vector<double>& values);

}  // namespace nodebench
