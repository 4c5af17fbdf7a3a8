#include "results/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "results/result_file.hpp"

namespace nodebench {
namespace {

std::string cell(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? csv_text(value.get_ref<const std::string&>()) : value.dump();
}

}  // namespace

std::string csv_text(std::string_view text) {
  // Spreadsheets skip blanks before they look for a formula.
  const bool is_formula = trim(text).find_first_of("=+-@") == 0;
  std::string quoted = is_formula ? "\"'" : "\"";
  for (const char c : printable(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{}", *value) : "";
}

std::string format_csv(const std::vector<Row>& rows, const RowStyle& style) {
  std::vector<std::string> columns{
      "name",           "iterations",       "real_time",        "cpu_time",
      "time_unit",      "bytes_per_second", "items_per_second", "label",
      "error_occurred", "error_message"};
  for (const Row& row : rows) {
    for (const auto& [key, value] : row.counters) {
      if (std::ranges::find(columns, key) == columns.end()) columns.push_back(key);
    }
  }
  columns.emplace_back("start_time");
  std::string text = fmt::format("{}\n", fmt::join(columns, ","));
  for (const Json& row : benchmark_rows(rows, style)) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) cells.push_back(cell(row.value(column, Json())));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace nodebench
