#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/compare/setup.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "results/cache_levels.hpp"
#include "views/report/tables.hpp"

namespace nodebench::report {
namespace {

/// Without the columns that are empty throughout, and without the first, the machine's name, on a
/// page of one machine.
Html tidy_table(const Input& input, Cells head, std::vector<Cells> rows) {
  for (auto column = std::ssize(head) - 1; column >= 0; --column) {
    const auto is_empty = [&](const Cells& row) { return row[column].text.empty(); };
    if (column == 0 ? input.machines.size() > 1 : !std::ranges::all_of(rows, is_empty)) continue;
    head.erase(head.begin() + column);
    for (Cells& row : rows) row.erase(row.begin() + column);
  }
  return head.empty() ? Html{} : table(head, rows);
}

std::string date_of(const Operand& machine) {
  const Json date = machine.context->value("date", Json());
  return date.is_string() ? date.get<std::string>().substr(0, 10) : "";
}

/// One row for each message, with the first of its cases.
void add_grouped(std::vector<Cells>& rows, const Operand& machine, const char* kind,
                 const std::map<CaseName, std::string>& messages) {
  std::map<std::string, std::vector<std::string>> cases;
  for (const auto& [name, message] : messages) cases[message].push_back(name.text());
  for (const auto& [message, names] : cases) {
    rows.push_back({{machine.name},
                    {kind, std::string_view(kind) == "failed" ? "worse" : "faint"},
                    {fmt::format("{}: {}", some_of(names, 1), message)}});
  }
}

Cell size_cell(double bytes) {
  const bool is_size = bytes >= 1 && bytes <= max_size;
  return {is_size ? format_bytes(static_cast<std::uint64_t>(bytes)) : "", "number"};
}

Cell counter_cell(const Figure* figure, const char* counter, double divisor) {
  const auto value = figure ? figure->counter(counter) : std::nullopt;
  return {value ? format_number(*value / divisor) : "", "number"};
}

}  // namespace

Html machine_table(const Input& input) {
  const std::vector<std::pair<const char*, const char*>> columns{
      {"CPU", "machine.cpu_model"},
      {"Sockets", "machine.packages"},
      {"Cores", "machine.cores"},
      {"NUMA nodes", "machine.numa_nodes"},
      {"GPU", "gpu.name"},
      {"GPUs", "gpu.count"},
      {"Hypervisor", "system.hypervisor"},
      {"Threads", "placement.threads"},
      {"SIMD", "software.isa"},
      {"Preset", "preset"}};
  Cells head{{"Machine"}};
  for (const auto& [title, key] : columns) head.push_back({title});
  head.push_back({"Date"});
  std::vector<Cells> rows;
  for (const Operand& machine : input.machines) {
    Facts facts = facts_of(machine);
    Cells& row = rows.emplace_back(Cells{{machine.name}});
    for (const auto& [title, key] : columns) row.push_back({facts[key]});
    if (!machine.published.empty()) row[1] = {"published figures, not measured by us", "faint"};
    row.push_back({date_of(machine), "whole"});
  }
  return tidy_table(input, head, rows);
}

Html warning_tables(const Input& input) {
  std::vector<Cells> rows;
  std::vector<Cells> skips;
  for (const Operand& machine : input.machines) {
    read_context(machine, "/partial", [&](const Json& partial) {
      if (partial != true) return;
      rows.push_back({{machine.name}, {"partial", "worse"}, {"the run stopped before its end"}});
    });
    std::map<CaseName, std::string> failures;
    for (const Figure& figure : machine.figures) {
      if (figure.error) failures[figure.name] = *figure.error;
    }
    add_grouped(rows, machine, "failed", failures);
    read_context(machine, "/warnings", [&](const Json& warnings) {
      for (const Json& warning : warnings) {
        rows.push_back({{machine.name}, {warning.at("code")}, {warning.at("message")}});
      }
    });
    add_grouped(skips, machine, "skipped", machine.skipped);
  }
  const Cells head{{"Machine"}, {"Kind"}, {"Message"}};
  return tidy_table(input, head, rows) + details("Skipped cases", tidy_table(input, head, skips));
}

Html cache_level_table(const Input& input) {
  std::vector<Cells> rows;
  for (const Operand& machine : input.machines) {
    ClaimedCaches claimed;
    read_context(machine, "/machine/caches",
                 [&](const Json& caches) { claimed = claimed_caches({{"caches", caches}}); });
    for (const CacheLevel& level : infer_cache_levels(machine.figures, claimed)) {
      rows.push_back({{machine.name},
                      {level.number > 0 ? fmt::format("L{}", level.number) : "memory"},
                      size_cell(claimed.contains(level.number) ? claimed.at(level.number) : 0),
                      size_cell(level.bytes),
                      counter_cell(level.latency, "latency_ns", 1),
                      counter_cell(level.read, "bytes_per_second", 1e9)});
    }
  }
  return tidy_table(input,
                    {{"Machine"},
                     {"One core"},
                     {"Reported size", "number"},
                     {"Seen to hold", "number"},
                     {"Latency, ns", "number"},
                     {"Read, GB/s", "number"}},
                    rows);
}

Html findings(const Input& input,
              const std::vector<Insight (*)(const std::vector<Figure>&)>& kinds) {
  Html all;
  for (const Operand& machine : input.machines) {
    Html items;
    for (const auto kind : kinds) {
      for (const std::string& line : split(kind(machine.figures).summary, "\n")) {
        items += element("li", text(trim(line)));
      }
    }
    if (items.empty()) continue;
    if (input.machines.size() > 1) all += element("h3", text(machine.name));
    all += element("ul", items);
  }
  return all;
}

}  // namespace nodebench::report
