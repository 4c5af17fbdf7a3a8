#include "results/insights.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.hpp"
#include "common/units.hpp"
#include "results/cache_levels.hpp"

namespace nodebench {

Insight memory_system(const std::vector<Figure>& figures, const Json& machine) {
  Insight all{.summary = format_cache_levels(figures, claimed_caches(machine))};
  for (const auto read : {tlb_reach, loaded_latency, core_to_core, thread_scaling, numa_matrix,
                          slow_domains, roofline}) {
    const Insight insight = read(figures);
    all.summary += insight.summary;
    if (!insight.details.empty()) all.details += insight.details + '\n';
    all.warnings.insert(all.warnings.end(), insight.warnings.begin(), insight.warnings.end());
  }
  return all;
}

void store_cache_levels(const std::vector<Figure>& figures, Json& ours) {
  const Json levels = describe_cache_levels(figures, claimed_caches(ours.at("machine")));
  if (!levels.empty()) ours["cache_levels"] = levels;
}

std::string format_matrix(const std::vector<Figure>& figures, const Selector& cases,
                          std::string_view counter, double divisor, std::string_view title) {
  using Label = std::pair<std::size_t, std::string>;  // by length first, as numbers sort
  std::map<Label, std::map<Label, double>> cells;
  std::set<Label> columns;
  for (const Figure& figure : figures) {
    if (!cases(figure.name) || !figure.counter(counter)) continue;
    const auto from = figure.name.value("from");
    const auto to = figure.name.value("to");
    if (!from || !to) continue;
    cells[{from->size(), *from}][{to->size(), *to}] = *figure.counter(counter) / divisor;
    columns.emplace(to->size(), *to);
  }
  constexpr std::size_t widest = 64;
  if (cells.empty() || columns.size() > widest) return "";
  std::vector<std::vector<std::string>> lines{{"from \\ to"}};
  for (const Label& column : columns) lines[0].push_back(column.second);
  for (const auto& [from, row] : cells) {
    std::vector<std::string>& line = lines.emplace_back(1, from.second);
    for (const Label& to : columns)
      line.push_back(row.contains(to) ? format_number(row.at(to)) : "");
  }
  return fmt::format("{}\n{}", title, format_columns(lines, std::string(columns.size() + 1, 'r')));
}

}  // namespace nodebench
