#pragma once

#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/json.hpp"
#include "results/figure.hpp"
#include "results/time_unit.hpp"

namespace nodebench {

/// The format that this release writes, and the newest that it reads: context.nodebench.schema.
inline constexpr int schema_version = 1;

struct RowStyle {
  TimeUnit time_unit{};
  bool aggregates_only = false;  ///< for the cases that have any
};

/// The "benchmarks" of a Google Benchmark file: each case's repetitions, then its aggregates.
Json benchmark_rows(const std::vector<Row>& rows, const RowStyle& style = {});

/// A whole result file, as strict JSON with one line for each row.
std::string format_json(const Json& context, const std::vector<Row>& rows,
                        const RowStyle& style = {});

/// The rows with Google Benchmark's CSV columns.
std::string format_csv(const std::vector<Row>& rows, const RowStyle& style = {});

/// context.nodebench.warnings.
Json describe_warnings(const std::vector<Warning>& warnings);

/// Indented, and with any bytes that are not UTF-8 replaced.
std::string to_text(const Json& value);

}  // namespace nodebench
