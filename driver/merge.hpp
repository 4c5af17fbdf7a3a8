#pragma once

#include <vector>

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench::driver {

/// Adds one suite's result file to the `context` and `rows` of the whole run. Of what describes the
/// machine, the first word stands; skips, warnings and the CPUs that threads were seen on add up.
void merge_result(const Json& result, int round, Json& context, std::vector<Row>& rows);

/// Appends `item` to a JSON array that does not have it yet.
void add_once(Json& list, const Json& item);

}  // namespace nodebench::driver
