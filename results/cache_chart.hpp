#pragma once

#include <string>
#include <vector>

#include "results/figure.hpp"

namespace nodebench {

/// One core's read bandwidth and latency against footprint, as bars of text, one for each power of
/// two. Empty if the figures have no such curves.
std::string format_cache_chart(const std::vector<Figure>& figures);

}  // namespace nodebench
