#include "results/read.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "results/import/importers.hpp"
#include "results/input_text.hpp"
#include "results/json_text.hpp"
#include "results/result_file.hpp"
#include "results/row_json.hpp"

namespace nodebench {
namespace {

constexpr std::size_t max_documents = 1000;

/// What the files read so far hold.
struct Contents {
  Json ours;     ///< a whole file in our format
  Json context;  ///< of the first Google Benchmark file
  std::vector<foreign::Source> sources;
};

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
  for_each_row(result.at("benchmarks"), [&](const Json& json) {
    const auto& name = json.at("run_name").get_ref<const std::string&>();
    const bool is_aggregate = json.at("run_type").get_ref<const std::string&>() != "iteration";
    if (!is_aggregate) listed.insert(name);
    if (is_aggregate && listed.contains(name)) return;
    // With --benchmark_report_aggregates_only, the median stands for the repetitions.
    if (is_aggregate && json.at("aggregate_name") != "median") {
      if (json.at("aggregate_name") == "cv" && !rows.empty() && rows.back().name == name) {
        rows.back().counters["summary_samples"] = json.at("repetitions").get<double>();
        rows.back().counters["summary_cv"] = json.at("real_time").get<double>();
      }
      return;
    }
    Row& row = rows.emplace_back(contents(json));
    row.name = name;
    row.tool = json.value("tool", "");
    if (const auto round = json.find("round"); round != json.end()) {
      if (!round->is_number_integer() || *round < 1 || *round > 1'000'000'000)
        throw UsageError("its round is no count");
      row.round = round->get<int>();
    }
  });
  return rows;
}

void check_ours(const Json& result) {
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

bool take_document(Json& document, const foreign::Hints& hints, Contents& contents) {
  const auto ours = "/context/nodebench"_json_pointer;
  if (document.contains(ours) && document.at(ours).is_object()) {
    check_ours(document);
    if (!contents.ours.is_null())
      throw UsageError("it holds several results of nodebench; split it");
    contents.ours = std::move(document);
  } else if (document.contains("benchmarks")) {
    contents.sources.push_back(foreign::read_google_benchmark(document));
    if (contents.context.is_null()) contents.context = document.value("context", Json::object());
  } else if (document.contains("nvbandwidth") && document.at("nvbandwidth").is_object()) {
    contents.sources.push_back(foreign::read_nvbandwidth_json(document, hints));
  } else {
    return false;
  }
  if (contents.sources.size() > max_documents) {
    throw UsageError(fmt::format("it holds over {} JSON documents", max_documents));
  }
  return true;
}

[[noreturn]] void explain_nothing(std::string_view text,
                                  const std::vector<foreign::Source>& sources) {
  for (const foreign::Source& source : sources) {
    if (!source.cut) continue;
    throw UsageError(
        fmt::format("{}'s output is cut short or damaged before its first figure, at \"{}\"",
                    source.tool, *source.cut));
  }
  if (!sources.empty())
    throw UsageError(fmt::format("it is from {}, but has no figure", sources[0].tool));
  const std::string_view start = trim(text);
  const bool is_json = start.starts_with('{') ||
                       (start.starts_with('[') &&
                        start.find_first_of("[]{\"", 1) == start.find_first_not_of(" \t\r\n", 1));
  if (is_json) check_json(text);
  throw UsageError(fmt::format(
      "it is {}not written by nodebench, Google Benchmark (as JSON), STREAM, BabelStream, OSU, "
      "IMB, nvbandwidth or gtbench{}",
      is_json ? "JSON, but " : "",
      is_json ? "" : "; or each line starts with a host or a time, which must be cut off"));
}

Contents contents_of(const std::filesystem::path& path, const foreign::Hints& hints) {
  const std::string text = read_input_text(path);
  Contents contents;
  const std::string around = take_json_objects(
      text, [&](Json& document) { return take_document(document, hints, contents); });
  if (!contents.ours.is_null()) return contents;

  for (foreign::Source& log : foreign::read_logs(around, hints))
    contents.sources.push_back(std::move(log));
  bool found = false;
  for (foreign::Source& source : contents.sources) {
    source.file = printable(path.filename().string());
    found |= !source.samples.empty() || !source.skipped.empty();
  }
  if (!found) explain_nothing(text, contents.sources);
  return contents;
}

}  // namespace

Json import_results(const std::vector<std::filesystem::path>& paths, const foreign::Hints& hints) {
  Contents all;
  for (const std::filesystem::path& path : paths) {
    const auto refusal = [&](std::string_view cause) {
      return UsageError(
          printable(fmt::format("cannot read '{}': {}", path.string(), cause.substr(0, 300))));
    };
    try {
      Contents contents = contents_of(path, hints);
      if (!contents.ours.is_null()) {
        if (paths.size() == 1 && hints.empty()) return std::move(contents.ours);
        throw UsageError(
            "it is in nodebench's format already, which is not merged or renamed; import the logs");
      }
      if (all.context.is_null()) all.context = std::move(contents.context);
      for (foreign::Source& source : contents.sources) all.sources.push_back(std::move(source));
    } catch (const Json::exception& error) {
      throw refusal("it is damaged: " + cause_of(error));
    } catch (const UsageError& error) {
      throw refusal(error.what());
    }
  }
  return foreign::assemble(std::move(all.sources), std::move(all.context), hints);
}

Json read_result(const std::filesystem::path& path) { return import_results({path}, {}); }

std::vector<Row> rows_of(const Json& result) { return read_rows(result, measurements_of); }

}  // namespace nodebench
