#include "results/row_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "results/time_unit.hpp"

namespace nodebench {
namespace {

/// Far above any measurement, and low enough that sums and squares stay finite.
constexpr double max_value = 1e100;

bool is_counter(std::string_view key) {
  constexpr std::array<std::string_view, 17> fields{"family_index",   "per_family_instance_index",
                                                    "repetitions",    "repetition_index",
                                                    "threads",        "iterations",
                                                    "real_time",      "cpu_time",
                                                    "round",          "tool",
                                                    "label",          "run_name",
                                                    "run_type",       "aggregate_name",
                                                    "aggregate_unit", "error_occurred",
                                                    "error_message"};
  return std::ranges::find(fields, key) == fields.end();
}

double units_a_second(const Json& row) {
  const std::string unit = row.value("time_unit", "ns");
  const auto* const known = std::ranges::find(time_units, unit, &TimeUnit::name);
  if (known != time_units.end()) return known->per_second;
  throw UsageError(fmt::format("its time_unit '{}' is none of ns, us, ms and s", unit));
}

std::optional<double> amount(const Json& value, double most) {
  if (value.is_null()) return {};
  const double number = value.get<double>();
  return number >= 0 && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace

Row timing_of(const Json& json) {
  Row row;
  if (json.value("error_occurred", false)) {
    row.error = json.value("error_message", "");
    row.error_code = json.value("error_code", "");
    return row;
  }
  const auto time = amount(json.at("real_time"), max_value);
  if (!time) return {.error = "its time is negative or not a finite number"};
  const double scale = units_a_second(json);
  row.seconds = *time / scale;
  row.cpu_seconds = amount(json.value("cpu_time", Json()), max_value).value_or(0) / scale;
  row.iterations =
      static_cast<std::int64_t>(amount(json.value("iterations", Json()), 1e18).value_or(0));
  return row;
}

Row measurements_of(const Json& json) {
  Row row = timing_of(json);
  if (const auto start = json.find("start_time"); start != json.end() && start->is_string()) {
    row.start_time = start->get<std::string>();
  }
  if (row.error) return row;
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    if (value.is_string() && key == "label") row.label = value.get<std::string>();
    for (std::size_t i = 0; value.is_array() && key == "doubts" && i < value.size(); ++i) {
      if (value[i].is_string()) row.doubts.push_back(value[i]);
    }
    if (value.is_number() && is_counter(key) && std::abs(value.get<double>()) <= max_value) {
      row.counters.emplace(key, value.get<double>());
    }
  }
  // A latency without load has a rate of 0 beside it.
  const bool is_ours = !json.contains("tool") && !row.counters.contains("latency_ns");
  for (const char* key : {"bytes_per_second", "items_per_second", "flops_per_second"}) {
    const auto rate = row.counters.find(key);
    if (rate != row.counters.end() && (rate->second < 0 || (rate->second == 0 && is_ours)))
      return {.error = fmt::format("its {} is {}", key, rate->second),
              .start_time = row.start_time};
  }
  return row;
}

namespace {

/// The library's message does not name it.
std::string mistyped_key(const Json& row) {
  for (const std::string key : {"iterations", "real_time", "cpu_time"}) {
    if (row.contains(key) && !row[key].is_number()) return key + ": ";
  }
  for (const std::string key : {"name", "run_name", "run_type", "time_unit", "label"}) {
    if (row.contains(key) && !row[key].is_string()) return key + ": ";
  }
  return "";
}

}  // namespace

void for_each_row(const Json& benchmarks, const std::function<void(const Json&)>& visit) {
  if (!benchmarks.is_array()) throw UsageError("it is damaged: its benchmarks are not a list");
  std::size_t number = 0;
  for (const Json& row : benchmarks) {
    ++number;
    try {
      visit(row);
    } catch (const std::exception& error) {
      throw UsageError(fmt::format("row {} of its benchmarks is damaged: {}{}", number,
                                   mistyped_key(row), reason_of(error).message));
    }
  }
}

}  // namespace nodebench
