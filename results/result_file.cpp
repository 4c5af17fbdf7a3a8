#include "results/result_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/table.hpp"
#include "common/text.hpp"
#include "results/statistics.hpp"

namespace nodebench {
namespace {

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void add_measurements(Json& json, const Row& row, const TimeUnit& unit) {
  if (!row.start_time.empty()) json["start_time"] = row.start_time;
  if (!row.doubts.empty()) json["doubts"] = row.doubts;
  json["iterations"] = row.iterations;
  json["real_time"] = row.seconds * unit.per_second;
  json["cpu_time"] = row.cpu_seconds * unit.per_second;
  json["time_unit"] = unit.name;
  for (const auto& [key, value] : row.counters) {
    if (std::isfinite(value)) json[key] = value;
  }
}

void add_repetitions(Json& rows, const Json& common, const std::vector<Row>& repetitions,
                     const TimeUnit& unit) {
  int index = 0;
  for (const Row& row : repetitions) {
    Json json = common;
    json["repetition_index"] = index++;
    if (row.round) json["round"] = *row.round;
    if (!row.label.empty()) json["label"] = row.label;
    if (row.error) json.update({{"error_occurred", true}, {"error_message", *row.error}});
    if (!row.error_code.empty()) json["error_code"] = row.error_code;
    add_measurements(json, row, unit);
    rows.push_back(std::move(json));
  }
}

void add_aggregates(Json& rows, const Json& common, const std::vector<Row>& repetitions,
                    const TimeUnit& unit) {
  constexpr std::array<std::pair<const char*, Statistic>, 4> statistics{
      {{"mean", mean},
       {"median", median},
       {"stddev", standard_deviation},
       {"cv", coefficient_of_variation}}};
  for (const auto& [name, statistic] : statistics) {
    const bool is_ratio = statistic == coefficient_of_variation;
    Json json = common;
    json["name"] = repetitions.front().name.text() + '_' + name;
    json["run_type"] = "aggregate";
    json["aggregate_name"] = name;
    json["aggregate_unit"] = is_ratio ? "percentage" : "time";
    add_measurements(json, aggregate(repetitions, statistic),
                     is_ratio ? TimeUnit{unit.name, 1} : unit);
    rows.push_back(std::move(json));
  }
}

}  // namespace

Json benchmark_rows(const std::vector<Row>& rows, const RowStyle& style) {
  Json all = Json::array();
  int family = 0;
  for (const std::vector<Row>& group : group_by_case(rows)) {
    // "threads" are the library's own, of which there is one; ours are in cpu_threads.
    Json common{{"name", group.front().name.text()},
                {"family_index", family++},
                {"per_family_instance_index", 0},
                {"run_name", group.front().name.text()},
                {"run_type", "iteration"},
                {"repetitions", group.size()},
                {"threads", 1}};
    if (!group.front().tool.empty()) common["tool"] = group.front().tool;
    const bool failed = std::ranges::any_of(group, [](const Row& row) { return !!row.error; });
    const bool aggregated = group.size() > 1 && !failed;
    if (!aggregated || !style.aggregates_only) add_repetitions(all, common, group, style.time_unit);
    if (aggregated) add_aggregates(all, common, soundest(group), style.time_unit);
  }
  return all;
}

std::string format_json(const Json& context, const std::vector<Row>& rows, const RowStyle& style) {
  std::string text = "{\n\"context\": " + to_text(context) + ",\n\"benchmarks\": [";
  const char* separator = "\n";
  for (const Json& row : benchmark_rows(rows, style)) {
    text += separator + dump(row, -1);
    separator = ",\n";
  }
  return text + "\n]\n}\n";
}

std::string format_csv(const std::vector<Row>& rows, const RowStyle& style) {
  Names columns = split(
      "name iterations real_time cpu_time time_unit bytes_per_second items_per_second label "
      "error_occurred error_message",
      " ");
  for (const Row& row : rows) {
    for (const auto& [key, value] : row.counters) {
      if (std::ranges::count(columns, key) == 0) columns.push_back(key);
    }
  }
  columns.emplace_back("start_time");
  if (std::ranges::any_of(rows, [](const Row& row) { return !row.doubts.empty(); }))
    columns.emplace_back("doubts");
  return format_records(columns, benchmark_rows(rows, style));
}

Json describe_warnings(const std::vector<Warning>& warnings) {
  Json list = Json::array();
  for (const auto& [code, message] : warnings)
    list.push_back({{"code", code}, {"message", message}});
  return list;
}

std::string to_text(const Json& value) { return dump(value, 2); }

}  // namespace nodebench
