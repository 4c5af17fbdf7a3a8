#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/setup.hpp"
#include "common/units.hpp"
#include "views/report/tables.hpp"

namespace nodebench::report {
namespace {

/// The measured cases by machine and name.
using Cases = std::map<std::pair<std::size_t, CaseName>, const Point*>;

/// Who made the figure, unless we did.
std::string maker_of(const Estimate& estimate) {
  return estimate.origin == Origin::measured ? estimate.tool : to_string(estimate.origin);
}

Cell value_cell(const Estimate& estimate, const Point* point) {
  if (!estimate.value) {
    return {estimate.failed ? "failed" : "skipped",
            estimate.failed ? "number worse" : "number faint", "", estimate.problem};
  }
  Cell cell{format_number(*estimate.value), "number", maker_of(estimate), estimate.source()};
  if (point && point->samples > 1 && point->value("seconds") > 0) {
    const Band& time = point->values.at("seconds");
    cell.small += fmt::format("{}±{:.1f}%", cell.small.empty() ? "" : ", ",
                              50 * (time.high - time.low) / time.median);
  }
  return cell;
}

Cell contrast_cell(const Contrast& contrast) {
  const bool differs = contrast.verdict == Verdict::better || contrast.verdict == Verdict::worse;
  Cell cell{to_string(contrast.verdict), differs ? to_string(contrast.verdict) : "faint",
            contrast.reason};
  if (contrast.ratio) cell.text = fmt::format("{}× {}", format_number(*contrast.ratio), cell.text);
  if (const auto& interval = contrast.interval) {
    cell.small =
        fmt::format("{} to {}", format_number(interval->low), format_number(interval->high));
  }
  return cell;
}

Cells comparison_row(const ComparisonLine& line, const Cases& cases) {
  Cells row{{line.title}, {line.unit, "faint"}};
  for (std::size_t i = 0; i < line.estimates.size(); ++i) {
    const auto& estimate = line.estimates[i];
    const auto point = estimate ? cases.find({i, estimate->name}) : cases.end();
    row.push_back(estimate ? value_cell(*estimate, point == cases.end() ? nullptr : point->second)
                           : Cell{});
    if (i > 0) row.push_back(line.contrasts[i] ? contrast_cell(*line.contrasts[i]) : Cell{});
  }
  return row;
}

Html comparison_table(const Input& input, bool of_headlines) {
  const Comparison& comparison = input.comparison;
  Cases cases;
  for (const Point& point : input.cases) cases[{point.machine, point.figure->name}] = &point;

  Cells head{{of_headlines ? "Figure" : "Case"}, {"Unit"}};
  for (std::size_t i = 0; i < comparison.names.size(); ++i) {
    head.push_back({comparison.names[i], "number"});
    if (i > 0) head.push_back({"against the first", "faint"});
  }
  std::vector<Cells> rows;
  for (const ComparisonLine& line : comparison.lines) {
    if (line.is_headline != of_headlines) continue;
    rows.push_back(comparison_row(line, cases));
  }
  return table(head, rows);
}

Html score_table(const Comparison& comparison) {
  std::vector<Cells> rows;
  for (std::size_t i = 0; i < comparison.scores.size(); ++i) {
    const auto& score = comparison.scores[i];
    if (!score) continue;
    constexpr std::size_t most = 40;  // other people's files are scored by their cases
    rows.push_back({{comparison.names[i]},
                    {format_number(score->value), "number"},
                    {"", "",
                     score->keys.size() > most ? fmt::format("{} cases", score->keys.size())
                                               : fmt::format("{}", fmt::join(score->keys, ", "))}});
  }
  return table({{"Machine"},
                {"Score", "number"},
                {"Geometric mean of the ratios of", "", "(above 1 is better than the first)"}},
               rows);
}

Html source_table(const Comparison& comparison) {
  std::vector<Cells> rows;
  for (std::size_t i = 0; i < comparison.names.size(); ++i) {
    for (const ComparisonLine& line : comparison.lines) {
      const auto& estimate = line.estimates[i];
      if (!line.is_headline || !estimate || !estimate->value) continue;
      rows.push_back(
          {{comparison.names[i]},
           {line.title},
           {to_string(estimate->origin)},
           {estimate->tool.empty() && estimate->origin == Origin::measured ? "nodebench"
                                                                           : estimate->tool},
           {estimate->scope},
           {estimate->source(), "", estimate->note}});
    }
  }
  return table({{"Machine"}, {"Figure"}, {"Origin"}, {"Tool"}, {"Scope"}, {"Case or source"}},
               rows);
}

Html key_to(const Comparison& comparison) {
  std::string key =
      "Medians; ± is half the range of the rounds, or of the repetitions of a single run.";
  if (comparison.names.size() > 1) {
    key += fmt::format(
        " Ratios have their 95% confidence interval. A difference under {:g}% counts as noise.",
        100 * comparison.threshold);
  }
  return element("p", element("small", text(key)));
}

}  // namespace

Html headline_table(const Input& input) {
  const Html figures = comparison_table(input, true);
  if (figures.empty()) return {};
  const Comparison& comparison = input.comparison;
  return figures + key_to(comparison) + score_table(comparison) +
         details("Where each figure comes from", source_table(comparison));
}

Html case_table(const Input& input) {
  const Html figures = comparison_table(input, false);
  if (figures.empty()) return {};
  const Comparison& comparison = input.comparison;
  if (std::ranges::none_of(comparison.lines, &ComparisonLine::is_headline)) {
    return figures + key_to(comparison) + score_table(comparison);
  }
  return details("Show the table", figures + key_to(comparison));
}

Html setup_table(const Input& input) {
  Cells head{{""}};
  for (const Operand& machine : input.machines) head.push_back({machine.name});
  std::vector<Cells> rows;
  for (const SetupDifference& difference : setup_differences(input.machines)) {
    Cells& row = rows.emplace_back(Cells{{difference.title}});
    for (const std::string& value : difference.values) row.push_back({value});
  }
  return table(head, rows);
}

}  // namespace nodebench::report
