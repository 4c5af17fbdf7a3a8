#include "analysis/compare/gate.hpp"

#include <fmt/core.h>

#include "analysis/compare/lines.hpp"
#include "common/text.hpp"

namespace nodebench {
namespace {

void judge(const Comparison& comparison, std::size_t operand, Gate& outcome) {
  const std::string& name = comparison.names[operand];
  std::vector<std::string> unjudged;
  int judged = 0;
  for (const ComparisonLine& line : comparison.lines) {
    const auto& first = line.estimates[0];
    const auto& own = line.estimates[operand];
    const auto& found = line.contrasts[operand];
    const bool newly_failed = own && own->failed() && !(first && first->failed());
    const auto is_sound = [](const Estimate& one) { return one.value && !one.conditions.invalid; };
    const bool lost = own && !is_sound(*own) && first && is_sound(*first);
    if (newly_failed || lost) {
      outcome.failures.push_back(
          fmt::format("{}: {} {}", name, line.key, own->value ? found->reason : own->problem));
    } else if (found && found->verdict != Verdict::not_comparable) {
      ++judged;
      if (found->verdict != Verdict::worse) continue;
      outcome.failures.push_back(fmt::format("{}: {} is worse, at {:.3g} times that of {}", name,
                                             line.key, *found->ratio, comparison.names[0]));
    } else if (first && first->value && !line.key.starts_with(either_prefix)) {
      unjudged.push_back(line.key);
    }
  }
  if (judged == 0) {
    outcome.failures.push_back(fmt::format(
        "{}: no figure could be judged; that takes like figures, and two samples on one side",
        name));
  } else if (!unjudged.empty()) {
    outcome.gaps.push_back(fmt::format("{}: {} {} missing or not comparable, and so not checked",
                                       name, some_of(unjudged, 1),
                                       unjudged.size() > 1 ? "are" : "is"));
  }
}

}  // namespace

Gate gate(const std::vector<Operand>& operands, const Comparison& comparison) {
  Gate outcome;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    const std::vector<std::string>& losses = operands[i].losses;
    outcome.failures.insert(outcome.failures.end(), losses.begin(), losses.end());
    judge(comparison, i, outcome);
  }
  return outcome;
}

}  // namespace nodebench
