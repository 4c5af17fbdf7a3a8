#include "views/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/text.hpp"
#include "results/csv.hpp"
#include "results/read.hpp"

namespace nodebench {
namespace {

/// Every line has every column, so without a limit the table could grow as the square of the input.
constexpr std::size_t max_columns = 1000;

constexpr std::array<std::string_view, 14> fixed_columns{
    "file", "label", "host",       "date",       "tool",    "case",       "suite",
    "what", "round", "repetition", "iterations", "seconds", "case_label", "error"};

/// Fields by column.
using Fields = std::map<std::string, std::string>;

struct Line {
  std::string fixed;
  Fields cells;
};

std::string optional_text(std::string_view text) { return text.empty() ? "" : csv_text(text); }

std::string counter_column(const std::string& counter) {
  const bool taken = std::ranges::find(fixed_columns, counter) != fixed_columns.end() ||
                     counter.starts_with("key_") || counter.starts_with("tag_");
  return taken ? "counter_" + counter : counter;
}

Line line_of(const Row& row, int repetition, std::string_view origin, Fields cells) {
  for (const auto& [key, value] : row.name.keys()) {
    const bool is_count = value.find_first_not_of("0123456789") == std::string::npos;
    cells["key_" + key] = is_count ? value : csv_text(value);
  }
  for (const auto& [counter, value] : row.counters)
    cells[counter_column(counter)] = csv_number(value);
  if (!row.start_time.empty()) cells["start_time"] = csv_text(row.start_time);
  const std::string measured =
      row.error ? "," : fmt::format("{},{}", row.iterations, csv_number(row.seconds));
  return {
      fmt::format("{},{},{},{},{},{},{},{},{},{}", origin,
                  csv_text(row.tool.empty() ? "nodebench" : row.tool), csv_text(row.name.text()),
                  csv_text(row.name.suite()), optional_text(row.name.what()), csv_number(row.round),
                  repetition, measured, optional_text(row.label),
                  row.error ? csv_text(row.error->empty() ? "failed" : *row.error) : ""),
      std::move(cells)};
}

void add_lines(const std::filesystem::path& path, const Loader& loader, std::vector<Line>& lines) {
  const Json result = loader.read(path);
  const Json& context = result.at("context");
  const Json& ours = context.at("nodebench");
  const auto text = [](const Json& value) {
    return optional_text(value.is_string() ? value.get<std::string>() : value.dump());
  };
  const std::string origin =
      fmt::format("{},{},{},{}", csv_text(path.string()), text(ours.at("label")),
                  text(context.at("host_name")), text(context.at("date")));
  Fields tags;
  for (const auto& [key, value] : ours.at("tags").items()) tags["tag_" + key] = text(value);
  std::map<std::pair<std::string, int>, int> repetitions;
  for (const Row& row : rows_of(result)) {
    lines.push_back(
        line_of(row, ++repetitions[{row.name.text(), row.round.value_or(0)}], origin, tags));
  }
}

}  // namespace

std::string tidy_csv(const std::vector<std::filesystem::path>& paths, const Loader& loader) {
  std::vector<Line> lines;
  for (const std::filesystem::path& path : paths) add_lines(path, loader, lines);
  Fields blank;
  for (const Line& line : lines) {
    for (const auto& [column, field] : line.cells) blank.try_emplace(column);
    if (blank.size() > max_columns) {
      throw UsageError(
          fmt::format("the files have over {} different keys, tags and counters", max_columns));
    }
  }
  std::string text = fmt::format("{}", fmt::join(fixed_columns, ","));
  for (const auto& [column, field] : blank) text += ',' + csv_text(column);
  for (const Line& line : lines) {
    (text += '\n') += line.fixed;
    auto cell = line.cells.begin();
    for (const auto& [column, field] : blank) {
      text += ',';
      if (cell != line.cells.end() && cell->first == column) text += cell++->second;
    }
  }
  return text + '\n';
}

}  // namespace nodebench
