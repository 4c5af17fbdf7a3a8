#pragma once

#include <string_view>
#include <vector>

#include "common/error.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// The start of the code of every warning below.
inline constexpr std::string_view noise_code = "noisy_";

/// Whether the times fall into two groups with a gap of over 10% between them.
bool is_two_peaked(std::vector<double> times);

/// One warning for each likely cause of a wide or two-peaked spread, naming the worst case.
std::vector<Warning> explain_noise(const std::vector<Row>& rows);

}  // namespace nodebench
