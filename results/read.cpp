#include "results/read.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "results/result_file.hpp"

namespace nodebench {
namespace {

constexpr std::uint64_t max_file_bytes = 256 * mib;
constexpr int max_depth = 32;

Json parse(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw UsageError("it is a directory");
  std::ifstream file(path);
  if (!file) throw UsageError(std::strerror(errno));
  if (std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > max_file_bytes) {
    throw UsageError(fmt::format("it is above the limit of {}", format_bytes(max_file_bytes)));
  }
  if (file.peek() == EOF) throw UsageError("it is empty");
  return Json::parse(file, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > max_depth) throw UsageError(fmt::format("it nests over {} levels", max_depth));
    return true;
  });
}

Row row_of(const Json& json) {
  static const std::set<std::string> not_counters{"family_index", "per_family_instance_index",
                                                  "repetitions",  "repetition_index",
                                                  "threads",      "round",
                                                  "iterations",   "real_time",
                                                  "cpu_time"};
  if (json.at("time_unit") != "ns") throw UsageError("a row's time_unit is not ns");
  Row row{.name = json.at("run_name"),
          .iterations = json.at("iterations"),
          .seconds = json.at("real_time").get<double>() / 1e9,
          .cpu_seconds = json.at("cpu_time").get<double>() / 1e9};
  if (json.value("error_occurred", false)) row.error = json.at("error_message").get<std::string>();
  row.tool = json.value("tool", "");
  row.label = json.value("label", "");
  if (json.contains("round")) row.round = json.at("round").get<int>();
  for (const auto& [key, value] : json.items()) {
    if (value.is_number() && !not_counters.contains(key)) row.counters[key] = value;
  }
  return row;
}

}  // namespace

Json read_result(const std::filesystem::path& path) {
  const auto refusal = [&](std::string_view cause) {
    return UsageError(printable(fmt::format("cannot read '{}': {:.300}", path.string(), cause)));
  };
  try {
    Json result = parse(path);
    const Json schema = result.is_object()
                            ? result.value("/context/nodebench/schema"_json_pointer, Json())
                            : Json();
    if (!schema.is_number_integer()) throw UsageError("it is JSON, but not written by nodebench");
    if (schema > schema_version) {
      throw UsageError(fmt::format("it has schema {}, and this release reads up to {}; upgrade",
                                   schema.dump(), schema_version));
    }
    return result;
  } catch (const Json::parse_error& error) {
    throw refusal(fmt::format("it is cut short, or not JSON in UTF-8: {}", error.what()));
  } catch (const std::exception& error) {
    throw refusal(error.what());
  }
}

std::vector<Row> rows_of(const Json& result) {
  std::vector<Row> rows;
  for (const Json& json : result.at("benchmarks")) {
    if (json.at("run_type") == "iteration") rows.push_back(row_of(json));
  }
  return rows;
}

}  // namespace nodebench
