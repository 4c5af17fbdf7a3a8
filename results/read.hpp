#pragma once

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// Throws UsageError unless it is a result in a format of this release or an earlier one. `rows_of`
/// cannot fail on what passes.
void check_result(const Json& result);

/// Its repetitions; the aggregates follow from them.
std::vector<Row> rows_of(const Json& result);

}  // namespace nodebench
