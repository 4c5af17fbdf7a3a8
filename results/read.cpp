#include "results/read.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>
#include "results/doubts.hpp"
#include "results/result_file.hpp"
#include "results/row_json.hpp"

namespace nodebench {
namespace {

/// The parts that every reader relies on.
void check_context(const Json& context) {
  using Type = Json::value_t;
  constexpr std::array<std::pair<const char*, Type>, 8> parts{
      {{"/date", Type::string},
       {"/host_name", Type::string},
       {"/executable", Type::string},
       {"/nodebench/label", Type::string},
       {"/nodebench/tags", Type::object},
       {"/nodebench/partial", Type::boolean},
       {"/nodebench/skipped", Type::array},
       {"/nodebench/warnings", Type::array}}};
  for (const auto& [path, type] : parts) {
    const Json::json_pointer pointer(path);
    if (context.contains(pointer) && context.at(pointer).type() == type) continue;
    throw UsageError(
        fmt::format("it is damaged: context{} is no {}", path, Json(type).type_name()));
  }
}

std::vector<Row> read_rows(const Json& result, Row (*contents)(const Json&)) {
  std::vector<Row> rows;
  std::set<std::string_view> listed;
  CaseName latest;
  for_each_row(result.at("benchmarks"), [&](const Json& json) {
    const auto& name = json.at("run_name").get_ref<const std::string&>();
    const bool is_aggregate = json.at("run_type").get_ref<const std::string&>() != "iteration";
    if (!is_aggregate) listed.insert(name);
    if (is_aggregate && listed.contains(name)) return;
    // With --benchmark_report_aggregates_only, the median stands for the repetitions.
    if (is_aggregate && json.at("aggregate_name") != "median") {
      if (json.at("aggregate_name") == "cv" && !rows.empty() && rows.back().name.text() == name) {
        rows.back().counters["summary_samples"] = json.at("repetitions").get<double>();
        rows.back().counters["summary_cv"] = json.at("real_time").get<double>();
      }
      return;
    }
    Row& row = rows.emplace_back(contents(json));
    if (latest.text() != name) latest = CaseName::parse(name);
    row.name = latest;
    row.tool = json.value("tool", "");
    if (const auto round = json.find("round"); round != json.end()) {
      if (!round->is_number_integer() || *round < 1 || *round > 1'000'000'000)
        throw UsageError("its round is no count");
      row.round = round->get<int>();
    }
  });
  return rows;
}

}  // namespace

void check_result(const Json& result) {
  const Json schema = result.at("context").at("nodebench").value("schema", Json());
  if (!schema.is_number_unsigned() || schema == 0)
    throw UsageError("it is damaged: it has no schema number");
  if (schema.get<std::uint64_t>() > schema_version) {
    throw UsageError(fmt::format("it has schema {}, and this release reads up to {}; upgrade",
                                 schema.dump(), schema_version));
  }
  check_context(result.at("context"));
  read_rows(result, timing_of);  // counters cannot be damaged, and take the longest
}

std::vector<Warning> warnings_of(const Json& ours) {
  std::vector<Warning> warnings;
  for (const Json& warning : ours.at("warnings")) {
    const auto text = [&](const char* key) {
      return warning.contains(key) && warning[key].is_string() ? warning[key].get<std::string>()
                                                               : "";
    };
    warnings.push_back({text("code"), text("message")});
  }
  return warnings;
}

std::vector<Row> rows_of(const Json& result) {
  std::vector<Row> rows = read_rows(result, measurements_of);
  spread_doubts(warnings_of(result.at("context").at("nodebench")), rows);
  return rows;
}

}  // namespace nodebench
