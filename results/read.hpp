#pragma once

#include "common/error.hpp"
#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// Throws UsageError unless it is a result in a format of this release or an earlier one. `rows_of`
/// cannot fail on what passes.
void check_result(const Json& result);

/// Those of context.nodebench.
std::vector<Warning> warnings_of(const Json& ours);

/// Its repetitions, each with its doubts; the aggregates follow from them.
std::vector<Row> rows_of(const Json& result);

}  // namespace nodebench
