#include "results/compare/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/compare/causes.hpp"

namespace nodebench {
namespace {

Slowdown slowdown_of(const Gap& gap) {
  return {gap.slow.figure->name, gap.slow.operand->name, gap.factor, gap.certain, gap.values};
}

/// Logarithms add up where causes multiply. A gap that may be noise counts half.
double size_of(const Gap& gap, double factor) {
  return (gap.certain ? 1 : 0.5) * std::log(std::min(gap.factor, factor));
}

std::optional<Suspect> suspect_of(const Cause& cause, const std::vector<Gap>& gaps) {
  Suspect suspect{.code = cause.code, .title = cause.title, .remedy = cause.remedy};
  double whole = 0;
  double most = 0;
  for (const Gap& gap : gaps) {
    whole += size_of(gap, gap.factor);
    const auto clue = cause.clue(gap.slow, gap.fast);
    if (!clue) continue;
    const double part = size_of(gap, clue->factor);
    suspect.share += part;
    ++suspect.cases;
    if (part <= most) continue;
    most = part;
    suspect.evidence = clue->evidence;
    suspect.example = slowdown_of(gap);
  }
  if (most == 0) return {};
  suspect.share /= whole;
  return suspect;
}

std::vector<Suspect> rank_suspects(const std::vector<Gap>& gaps) {
  std::vector<std::pair<double, Suspect>> weighed;
  for (const auto& causes : {cpu_causes(), memory_causes(), mpi_causes(), general_causes()}) {
    for (const Cause& cause : causes) {
      if (const auto suspect = suspect_of(cause, gaps)) {
        weighed.emplace_back(suspect->share * cause.weight, *suspect);
      }
    }
  }
  std::ranges::stable_sort(weighed, std::greater<>(), [](const auto& one) { return one.first; });
  std::vector<Suspect> suspects;
  suspects.reserve(weighed.size());
  for (auto& [weight, suspect] : weighed) suspects.push_back(std::move(suspect));
  return suspects;
}

std::string verdict_text(const Explanation& explanation) {
  if (explanation.compared == 0) return "The two have no case in common, so no figure to explain.";
  const std::vector<Slowdown>& all = explanation.slowdowns;
  if (all.empty()) {
    return fmt::format("No figure differs beyond the noise, of {} compared.", explanation.compared);
  }
  const auto slower = [&](const std::string& name) {
    return std::ranges::count(all, name, &Slowdown::slower);
  };
  const std::vector<std::string>& names = explanation.names;
  return fmt::format("Of {} figures, {} is slower in {} and {} in {}.", explanation.compared,
                     names[1], slower(names[1]), names[0], slower(names[0]));
}

void add_slowdowns(const std::vector<Slowdown>& slowdowns, Page& page) {
  Cells rows{{"largest differences", "slower", "times", "", ""}};
  for (const Slowdown& one : slowdowns) {
    if (rows.size() > 5) break;
    rows.push_back({one.name, one.slower, fmt::format("{:.2f}", one.factor), one.values,
                    one.certain ? "" : "may be noise"});
  }
  page.add_table(std::move(rows), "llrll");
}

void add_suspects(const std::vector<Suspect>& suspects, Page& page) {
  if (suspects.empty()) {
    page.add_paragraph(
        "No evidence: nothing that the files record accounts for this. Measure each again, in "
        "turns, to rule out drift; then look at what they cannot record, such as BIOS settings, "
        "memory modules, cooling and load on the network.");
  }
  int rank = 0;
  for (const Suspect& suspect : suspects) {
    const Slowdown& example = suspect.example;
    page.add_list(
        {fmt::format("Cause {}: {}. It could account for {:.0f}% of the differences, in {} "
                     "figure{}.",
                     ++rank, suspect.title, 100 * suspect.share, suspect.cases,
                     suspect.cases == 1 ? "" : "s"),
         fmt::format("Evidence: {}.", suspect.evidence),
         fmt::format("Example: {} is {:.2f} times slower in {}.", example.name, example.factor,
                     example.slower),
         fmt::format("Try: {}.", suspect.remedy)});
  }
}

void add_differences(const Explanation& explanation, Page& page) {
  if (explanation.differences.empty()) {
    if (explanation.suspects.empty())
      page.add_paragraph("The set-ups are the same in all that both files record.");
    return;
  }
  Cells rows{{"set-up", explanation.names[0], explanation.names[1]}};
  for (const SetupDifference& difference : explanation.differences) {
    rows.push_back({difference.title, difference.values[0], difference.values[1]});
  }
  page.add_table(std::move(rows), "lll");
}

}  // namespace

Explanation explain(const std::vector<Operand>& operands, double threshold) {
  const Operand& a = operands.at(0);
  const Operand& b = operands.at(1);
  const Facts of_a = facts_of(a);
  const Facts of_b = facts_of(b);
  const Gaps gaps = find_gaps({&a, &of_a}, {&b, &of_b}, threshold);
  Explanation explanation{.names = {a.name, b.name},
                          .compared = gaps.compared,
                          .suspects = rank_suspects(gaps.found),
                          .differences = setup_differences(operands)};
  for (const Gap& gap : gaps.found) explanation.slowdowns.push_back(slowdown_of(gap));
  return explanation;
}

std::string format_explanation(const Explanation& explanation, Page::Style style) {
  Page page(style);
  page.add_paragraph(verdict_text(explanation));
  if (!explanation.slowdowns.empty()) {
    add_slowdowns(explanation.slowdowns, page);
    add_suspects(explanation.suspects, page);
  }
  add_differences(explanation, page);
  return page.text();
}

}  // namespace nodebench
