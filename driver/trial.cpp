#include "driver/trial.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "common/pattern.hpp"
#include "common/progress.hpp"
#include "common/task.hpp"
#include "driver/manifests.hpp"
#include "driver/merge.hpp"
#include "driver/scratch.hpp"
#include "import/read.hpp"
#include "results/doubts.hpp"

namespace nodebench::driver {
namespace {

using contract::Finding;
using contract::Grade;
using contract::Requirement;

/// A regular expression for the case on any of its `parts`.
std::string pattern_for(const CaseName& name, const Names& parts) {
  const auto escaped = [special = std::regex(R"([^\w/:-])")](const std::string& text) {
    return std::regex_replace(text.substr(0, 300), special, R"(\$&)");
  };
  if (parts.empty()) return escaped(name.text());
  const std::string part = fmt::format("(/({}):[0-9]+)*", fmt::join(parts, "|"));
  std::string pattern = escaped(name.path()) + part;
  for (const Key& key : name.keys()) pattern += '/' + escaped(format_keys({key})) + part;
  return pattern;
}

/// One requirement while it is being measured.
struct Attempted {
  const Requirement* requirement;
  std::set<CaseName> cases;  ///< without the keys of their parts
  Names parts;
  bool is_open = true;
  bool is_doubted = false;  ///< a valid attempt did not clearly pass
  std::string crash{};
};

/// Those of a baseline are known, and the others are what the suite plans for their headline.
std::vector<Attempted> with_cases(const std::vector<const Requirement*>& requirements,
                                  const Invocation& invocation, const Facts& facts) {
  const auto is_unknown = [](const Requirement* one) { return one->cases.empty(); };
  const Json planned = std::ranges::any_of(requirements, is_unknown)
                           ? plan_of(invocation).at("cases")
                           : Json::array();
  std::vector<Attempted> all;
  for (const Requirement* one : requirements) {
    const HeadlineKind kind = one->on_node(facts).kind;
    Attempted& own = all.emplace_back(Attempted{one, one->cases, kind.parts});
    for (const Json& c : is_unknown(one) ? planned : Json::array()) {
      const CaseName name = CaseName::parse(c.at("name").get<std::string>());
      if (kind.may_come_from(name) || name.what() == "all")
        own.cases.insert(name.without(kind.parts));
    }
    own.is_open = !own.cases.empty();
  }
  return all;
}

std::string filter_for(const std::vector<Attempted>& all) {
  Names patterns;
  for (const Attempted& one : all) {
    for (const CaseName& name : one.is_open ? one.cases : std::set<CaseName>()) {
      const std::string pattern = pattern_for(name, one.parts);
      if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
    }
  }
  const std::string filter = fmt::format("^({})$", fmt::join(patterns, "|"));
  return filter.size() > max_pattern_size ? "." : filter;
}

/// A filter that matches nothing is bad usage, and only the plan tells it from any other.
bool plans_none(const Invocation& invocation, const std::string& filter) {
  try {
    const Json cases = plan_of(invocation).at("cases");
    const auto matches = matcher_of("--benchmark_filter", filter, false);
    return std::none_of(cases.begin(), cases.end(),
                        [&](const Json& c) { return matches(c.at("name")); });
  } catch (const std::exception&) {
    return false;  // the suite is broken, as its first error says
  }
}

}  // namespace

Json plan_of(const Invocation& invocation) {
  return ask(process_of(invocation, {"--plan", "--benchmark_format=json"}));
}

Trial::Trial(const contract::Contract& contract, Json ours, int attempts)
    : contract_(&contract),
      context_(std::make_shared<Json>(Json{{"nodebench", std::move(ours)}})),
      attempts_(attempts),
      result_{.context = context_, .suites = &manifests()} {}

Facts Trial::facts() const { return facts_of(result_); }

std::string Trial::attempt(const Invocation& invocation, const std::string& filter, int number) {
  const Scratch scratch;
  const auto out = scratch / "result.json";
  Process process =
      process_of(invocation, {"--benchmark_filter=" + filter, Scratch::output_flag(out)});
  // All of a host's tasks make the first attempt, and so in step.
  if (const auto place = current_neighbourhood(); place && number == 1 && invocation.ranks == 0)
    process.variables.push_back(place->as_variable(invocation.suite->name));
  const Outcome outcome = run_process(scratch.around(process));
  interruption_ = outcome.interruption;
  const bool saved = std::filesystem::exists(out);
  if (saved) {
    const Json result = read_result(out);
    merge_result(result, number, *context_, result_.rows);
    result_.figures = summarise(result_.rows);
    for (const Json& skip : result.at("context").at("nodebench").at("skipped"))
      result_.skipped.emplace(CaseName::parse(skip.at("name").get<std::string>()),
                              skip.at("reason"));
  }
  if (interruption_ != 0 || (saved && outcome.status <= 1) ||
      (outcome.status == 2 && plans_none(invocation, filter)))
    return "";
  const std::string words = last_words(scratch / "stderr");
  return fmt::format("{} ended with {}{}{}", invocation.suite->program, status_text(outcome),
                     words.empty() ? "" : ": ", words);
}

std::vector<Finding> Trial::run(const Invocation& invocation,
                                const std::vector<const Requirement*>& requirements) {
  std::vector<Attempted> all =
      interruption_ != 0 ? std::vector<Attempted>() : with_cases(requirements, invocation, facts());
  for (int number = 1;
       number <= attempts_ && interruption_ == 0 && std::ranges::any_of(all, &Attempted::is_open);
       ++number) {
    show_progress(fmt::format("{}, attempt {}", invocation.suite->name, number));
    const std::string crash = attempt(invocation, filter_for(all), number);
    const CaseIndex index(result_);
    for (Attempted& one : all) {
      if (!one.is_open) continue;
      const Finding so_far = judge(*one.requirement, *contract_, result_, index);
      one.crash = crash;
      one.is_doubted |= so_far.value && so_far.grade != Grade::passed;
      one.is_open = crash.empty() && (so_far.value ? one.is_doubted : so_far.absence == "invalid");
    }
  }
  show_progress("");
  result_.rows = medians_of_rounds(result_.rows);
  result_.figures = summarise(result_.rows);
  const CaseIndex index(result_);
  std::vector<Finding> findings;
  for (std::size_t i = 0; i < requirements.size(); ++i) {
    Finding& finding =
        findings.emplace_back(judge(*requirements[i], *contract_, result_, index, true));
    if (i < all.size() && !all[i].crash.empty()) {
      finding = {finding.name,  finding.title, finding.demand, finding.requirement,
                 Grade::failed, all[i].crash,  "failed"};
    } else if (finding.absence == "unmeasured") {
      finding.found =
          interruption_ != 0
              ? "the check was stopped first"
              : "this node has no such case; it takes like hardware and the same placement flags";
    }
  }
  return findings;
}

std::vector<double> Trial::attempts_of(const Finding& finding) const {
  std::vector<double> values;
  for (const Row& row : result_.rows) {
    if (finding.value && row.name == finding.source && !row.error && !disowning_code(row))
      values.push_back(finding.requirement->kind.metric.of(row).value_or(0));
  }
  return values;
}

}  // namespace nodebench::driver
