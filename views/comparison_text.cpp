#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/lines.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "results/doubts.hpp"
#include "views/comparison.hpp"

namespace nodebench {
namespace {

/// Where the figures that we did not measure are from.
class Footnotes {
 public:
  /// "[p1]" for a published figure, d for a data sheet's and i for an imported one.
  std::string mark(const Estimate& estimate) {
    const bool imported = estimate.origin == Origin::measured;
    if (imported && (estimate.tool.empty() || estimate.tool == "google-benchmark")) return "";
    std::string text =
        imported ? "imported from " + estimate.tool
                 : fmt::format("{}, for a {}: {}{}{}", to_string(estimate.origin), estimate.scope,
                               estimate.tool, estimate.tool.empty() ? "" : ", ", estimate.source());
    if (!estimate.note.empty()) text += "; " + estimate.note;
    const auto [entry, added] =
        marks_.emplace(text, fmt::format("[{}{}]", text[0], marks_.size() + 1));
    if (added) notes_.push_back(entry->second + ' ' + text);
    return entry->second;
  }

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::map<std::string, std::string> marks_;
  std::vector<std::string> notes_;
};

std::string ratio_text(double ratio) {
  return ratio >= 0.1 && ratio < 10 ? fmt::format("{:.2f}", ratio) : format_number(ratio);
}

void add_value(Cells& row, const ComparisonLine& line, std::size_t operand, Footnotes& footnotes) {
  const auto& estimate = line.estimates[operand];
  if (!estimate) {
    row.insert(row.end(), 2, "");
  } else if (!estimate->value) {
    row.insert(row.end(), {estimate->absence, ""});
  } else {
    std::string mark = footnotes.mark(*estimate);
    if (line.key.starts_with(either_prefix))
      mark.insert(0, estimate->scope == "device" ? "GPU" : "CPU");
    row.insert(row.end(), {format_number(*estimate->value), mark});
  }
}

void add_contrast(Cells& row, const std::optional<Contrast>& found) {
  if (!found) return;
  const auto& interval = found->interval;
  row.emplace_back(found->ratio ? ratio_text(*found->ratio) : "");
  row.emplace_back(interval ? ratio_text(interval->low) + " to " + ratio_text(interval->high) : "");
  row.emplace_back(verdict_text(*found) + (found->reason.empty() ? "" : ": " + found->reason) +
                   (found->remark.empty() ? "" : " (" + found->remark + ')'));
}

/// With only two operands, the verdicts fit beside the values.
void add_values(const Comparison& comparison, Footnotes& footnotes, Page& page) {
  const bool is_pair = comparison.names.size() == 2;
  std::vector<Cells> rows{{"", ""}};
  std::string alignment = "ll";
  for (const std::string& name : comparison.names) {
    rows[0].insert(rows[0].end(), {name, ""});
    alignment += "rl";
  }
  if (is_pair) rows[0].insert(rows[0].end(), {"ratio", "95% interval", "verdict"});
  for (const ComparisonLine& line : comparison.lines) {
    if (std::ranges::none_of(line.estimates, [](const auto& e) { return e && e->value; })) continue;
    if (repeats_nearest(line, comparison)) continue;
    auto& row = rows.emplace_back(Cells{line.title, line.metric.unit});
    for (std::size_t i = 0; i < comparison.names.size(); ++i) add_value(row, line, i, footnotes);
    if (is_pair) add_contrast(row, line.contrasts[1]);
  }
  page.add_table({is_pair ? alignment + "rrl" : alignment, std::move(rows)});
}

void add_verdicts(const Comparison& comparison, std::size_t operand, Page& page) {
  std::vector<Cells> rows{{comparison.names[operand] + " over " + comparison.names[0], "ratio",
                           "95% interval", "verdict"}};
  for (const ComparisonLine& line : comparison.lines) {
    if (line.contrasts[operand] && !repeats_nearest(line, comparison))
      add_contrast(rows.emplace_back(1, line.title), line.contrasts[operand]);
  }
  if (rows.size() > 1) page.add_table({"lrrl", std::move(rows)});
}

void add_scores(const Comparison& comparison, Page& page) {
  const Names& names = comparison.names;
  for (const auto& [keys, scores] : comparison.boards) {
    Names items;
    for (const auto& [i, score] : scores)
      items.push_back(fmt::format("{} against {}: {}", names[i], names[0], ratio_text(score)));
    page.add_paragraph(fmt::format(
        "Score of {}, where above 1 is better. {} is the geometric mean of {}.",
        fmt::join(items, "; of "), scores.size() > 1 ? "Each" : "It", some_of(keys, 50)));
  }
  if (comparison.boards.size() > 1)
    page.add_paragraph("Scores over different figures cannot be compared with one another.");
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (comparison.scores[i]) continue;
    page.add_paragraph(fmt::format(
        "No score for {} against {}: they have no like figure in common.", names[i], names[0]));
  }
}

/// One item for each operand and reason.
std::vector<std::string> problems(const Comparison& comparison) {
  std::map<std::pair<std::size_t, std::string>, std::vector<std::string>> cases;
  for (const ComparisonLine& line : comparison.lines) {
    for (std::size_t i = 0; i < line.estimates.size(); ++i) {
      const auto& estimate = line.estimates[i];
      if (estimate && !estimate->value) cases[{i, estimate->problem}].push_back(line.key);
      if (estimate && estimate->conditions.invalid)
        cases[{i, format_invalid(*estimate->conditions.invalid)}].push_back(line.key);
    }
  }
  std::vector<std::string> items;
  items.reserve(cases.size());
  for (const auto& [whose, keys] : cases) {
    items.push_back(
        fmt::format("In {}, {} {}", comparison.names[whose.first], some_of(keys, 5), whose.second));
  }
  return items;
}

/// A stencil headline is that of the best or the largest grid, which need not be the same for all.
std::vector<std::string> unlike_grids(const Comparison& comparison) {
  std::vector<std::string> items;
  for (const ComparisonLine& line : comparison.lines) {
    std::set<std::string> grids;
    std::vector<std::string> whose;
    for (std::size_t i = 0;
         line.is_headline && !line.key.starts_with(either_prefix) && i < line.estimates.size();
         ++i) {
      const std::string grid = line.estimates[i] ? grid_of(line.estimates[i]->name) : "";
      if (grid.empty()) continue;
      grids.insert(grid);
      whose.push_back(grid + " in " + comparison.names[i]);
    }
    if (grids.size() > 1)
      items.push_back(fmt::format("The grid of {} is {}.", line.key, some_of(whose, 5)));
  }
  return items;
}

std::string method_text(const Comparison& comparison) {
  std::vector<std::string> without_rounds;
  for (std::size_t i = 0; i < comparison.names.size(); ++i) {
    const auto repeats = [&](const ComparisonLine& line) {
      const auto& estimate = line.estimates[i];
      return estimate && !estimate->of_rounds && estimate->samples.count > 1;
    };
    if (std::ranges::any_of(comparison.lines, repeats))
      without_rounds.push_back(comparison.names[i]);
  }
  std::string text = fmt::format(
      "Figures are medians. A difference is called one if it is at least {:g}% and its interval "
      "leaves out 1.",
      100 * comparison.threshold);
  if (without_rounds.empty()) return text;
  return text + fmt::format(
                    " The samples of {} are repetitions in one process, which may vary less "
                    "than separate runs.",
                    fmt::join(without_rounds, " and "));
}

}  // namespace

std::string format_comparison(const Comparison& comparison, Page::Style style) {
  Page page(style);
  Footnotes footnotes;
  add_values(comparison, footnotes, page);
  page.add_list(footnotes.notes());
  for (std::size_t i = 1; i < comparison.names.size(); ++i) {
    if (comparison.names.size() > 2) add_verdicts(comparison, i, page);
  }
  add_scores(comparison, page);
  page.add_list(unlike_grids(comparison));
  page.add_list(problems(comparison));
  page.add_paragraph(method_text(comparison));
  return page.text();
}

}  // namespace nodebench
