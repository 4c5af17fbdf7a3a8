#pragma once

#include <filesystem>
#include <vector>

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// A result file of this or an earlier release, of at most 256 MiB and 32 levels of nesting.
/// Throws UsageError, naming the file and the cause.
Json read_result(const std::filesystem::path& path);

/// Its repetitions; the aggregates follow from them.
std::vector<Row> rows_of(const Json& result);

}  // namespace nodebench
