#include "views/contract.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "common/units.hpp"
#include "results/result_file.hpp"

namespace nodebench::contract {
namespace {

/// A string of JSON is one of TOML too.
std::string in_quotes(const std::string& text) { return Json(printable(text)).dump(); }

/// To three digits, and never to the stricter side.
std::string rounded_limit(const Requirement& one) {
  const double step = std::pow(10, std::floor(std::log10(one.limit)) - 2);
  const double steps =
      one.at_least ? std::floor(one.limit / step + 1e-9) : std::ceil(one.limit / step - 1e-9);
  return format_number(steps * step) + ' ' + one.kind.metric.unit;
}

std::string found_text(const Finding& finding) {
  std::string text = finding.found;
  if (finding.grade == Grade::inconclusive)
    text += fmt::format(" ({} to {})", format_number(finding.interval->low),
                        format_number(finding.interval->high));
  return finding.part.empty() ? text : text + " on " + finding.part;
}

Cell grade_cell(Grade grade) {
  return {to_string(grade),
          std::array{"better", "", "worse", "worse"}.at(static_cast<std::size_t>(grade))};
}

Json to_json(const Finding& finding) {
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  Json json{{"name", finding.name},
            {"verdict", to_string(finding.grade)},
            {"demand", finding.demand},
            {"found", finding.found}};
  const Requirement* one = finding.requirement;
  if (!one) return json;
  json.update({{one->is_case ? "case" : "figure", one->name},
               {one->at_least ? "at_least" : "at_most", one->limit},
               {"unit", one->kind.metric.unit},
               {"value", finding.value ? Json(*finding.value) : Json()},
               {"low", finding.interval ? Json(finding.interval->low) : Json()},
               {"high", finding.interval ? Json(finding.interval->high) : Json()},
               {"part", text(finding.part)},
               {"source", text(finding.source.text())}});
  return json;
}

}  // namespace

std::string format_toml(const Contract& contract, const std::string& origin) {
  std::string text = fmt::format(
      "# A draft of a contract, from {}.\n# Keep what you will hold a vendor to, and delete the "
      "rest.\n",
      printable(origin));
  if (!contract.facts.empty()) text += "\n[node]\n";
  for (const NodeFact& one : contract.facts) {
    text += fmt::format("{} = {}\n", name_in_contract(one.key),
                        one.is_count() ? printable(one.wanted) : in_quotes(one.wanted));
  }
  for (const Requirement& one : contract.requirements) {
    text += fmt::format("\n# {:.1000}: measured {} {}\n[[require]]\nfigure = {}\n",
                        printable(one.title), format_number(one.baseline.value_or(0)),
                        one.kind.metric.unit, in_quotes(one.name));
    if (!one.parts.empty()) text += "parts = [\n";
    for (const std::string& part : one.parts) text += "  " + in_quotes(part) + ",\n";
    if (!one.parts.empty()) text += "]\n";
    text +=
        fmt::format("at_{} = {}\n", one.at_least ? "least" : "most", in_quotes(rounded_limit(one)));
  }
  return text;
}

std::string format_line(const NodeVerdict& node) {
  Names faults;
  Names parts;
  for (const Finding& finding : node.findings) {
    if (finding.grade == Grade::passed) continue;
    faults.push_back(finding.name);
    if (!finding.part.empty() && std::ranges::count(parts, finding.part) == 0)
      parts.push_back(finding.part);
  }
  const std::size_t count = node.findings.size();
  if (faults.empty()) return printable(fmt::format("{} passed {} of {}", node.host, count, count));
  return printable(fmt::format("{} {} {} of {}: {}{}", node.host,
                               node.grade() == Grade::inconclusive ? "INCONCLUSIVE" : "FAILED",
                               faults.size(), count, fmt::join(faults, " "),
                               parts.empty() ? "" : " on " + some_of(parts, 4)));
}

std::string overview(const std::vector<NodeVerdict>& nodes) {
  const auto count = [&](Grade grade) {
    return std::ranges::count(nodes, grade, &NodeVerdict::grade);
  };
  std::string text =
      fmt::format("{} of {} passed", count(Grade::passed), counted(nodes.size(), "node"));
  for (const auto& [grade, words] :
       {std::pair{Grade::failed, "failed"},
        {Grade::missing, "with something missing"},
        {Grade::inconclusive, "inconclusive, which more rounds would settle"}}) {
    if (count(grade) > 0) text += fmt::format(", {} {}", count(grade), words);
  }
  return text + '.';
}

Table table_of_demands(const std::vector<NodeVerdict>& nodes) {
  Table table{"llrlll",
              {{"requirement", "demand", "nodes that meet it", "verdict", "worst node", "it has"}}};
  for (const auto& [worst, worst_host, hosts] : tallies_of(nodes)) {
    std::size_t held = 0;
    for (const auto& [grade, names] : hosts) held += names.size();
    const std::size_t met = hosts.contains(Grade::passed) ? hosts.at(Grade::passed).size() : 0;
    // A fault that no contract names is recorded only where it is.
    const bool was_measured = worst->grade != Grade::missing || worst->is_fault;
    table.rows.push_back({{worst->title, "", "", worst->name},
                          worst->demand,
                          !worst->is_fault
                              ? fmt::format("{} of {}", met, held)
                              : fmt::format("{} of {}", nodes.size() - held, nodes.size()),
                          grade_cell(hosts.rbegin()->first),
                          {was_measured ? worst_host : "", "whole"},
                          was_measured ? fmt::format("{:.200}", found_text(*worst)) : ""});
  }
  return table;
}

Table table_of_faults(const std::vector<NodeVerdict>& nodes, std::size_t most_rows) {
  Table table{"lllll", {{"node", "verdict", "requirement", "demand", "it has"}}};
  std::size_t count = 0;
  for (const NodeVerdict& node : nodes) {
    for (const Finding& one : node.findings) {
      if (one.grade == Grade::passed || one.grade == Grade::missing || ++count > most_rows)
        continue;
      table.rows.push_back({{node.host, "whole", "", node.file},
                            grade_cell(one.grade),
                            one.title,
                            one.demand,
                            fmt::format("{:.300}", found_text(one))});
    }
  }
  if (count > most_rows)
    table.rows.push_back({fmt::format("and {} more", count - most_rows), "", "", "", ""});
  return table;
}

Names unmeasured(const std::vector<NodeVerdict>& nodes) {
  std::map<std::pair<std::string, std::string>, Names> hosts;
  std::map<std::string, Names> unchecked;
  for (const NodeVerdict& node : nodes) {
    if (!node.unchecked.empty()) unchecked[node.unchecked].push_back(node.host);
    for (const Finding& one : node.findings) {
      if (one.grade == Grade::missing) hosts[{one.name, found_text(one)}].push_back(node.host);
    }
  }
  Names all;
  for (const auto& [what, names] : hosts)
    all.push_back(fmt::format("Missing on {}: {} {}", some_of(names, 8), what.first, what.second));
  for (const auto& [what, names] : unchecked)
    all.push_back(fmt::format("Not checked on {}: {}", some_of(names, 8), what));
  return all;
}

std::string format_text(const std::vector<NodeVerdict>& nodes, const Names& notes,
                        Page::Style style) {
  Page page(style);
  page.add_table(table_of_demands(nodes));
  if (const Table faults = table_of_faults(nodes, 100); nodes.size() > 1 && faults.rows.size() > 1)
    page.add_table(faults);
  page.add_list(unmeasured(nodes));
  page.add_list(notes);
  page.add_paragraph(nodes.size() == 1 ? format_line(nodes[0]) : overview(nodes));
  return page.text();
}

std::string format_json(const std::vector<NodeVerdict>& nodes, const Names& notes) {
  Json json{{"passed", exit_status(nodes) == 0}, {"notes", notes}, {"nodes", Json::array()}};
  for (const NodeVerdict& node : nodes) {
    Json findings = Json::array();
    for (const Finding& finding : node.findings) findings.push_back(to_json(finding));
    json["nodes"].push_back({{"host", node.host},
                             {"file", node.file.empty() ? Json() : Json(node.file)},
                             {"passed", node.grade() == Grade::passed},
                             {"verdict", to_string(node.grade())},
                             {"unchecked", node.unchecked.empty() ? Json() : Json(node.unchecked)},
                             {"requirements", findings}});
  }
  return to_text(json) + '\n';
}

}  // namespace nodebench::contract
