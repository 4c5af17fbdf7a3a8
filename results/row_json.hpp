#pragma once

#include <functional>

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// The times or the failure of a Google Benchmark row, ours or not. A time that is not a finite
/// number is a failure. Throws if the row is none.
Row timing_of(const Json& json);

/// Those, with its counters and label.
Row measurements_of(const Json& json);

/// Visits a file's "benchmarks". Throws UsageError, naming the row, if `visit` throws.
void for_each_row(const Json& benchmarks, const std::function<void(const Json&)>& visit);

}  // namespace nodebench
