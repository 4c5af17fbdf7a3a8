#include "driver/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "analysis/fleet/differences.hpp"
#include "analysis/fleet/node.hpp"
#include "common/error.hpp"
#include "common/progress.hpp"
#include "common/signals.hpp"
#include "common/task.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "driver/manifests.hpp"
#include "driver/merge.hpp"
#include "driver/process.hpp"
#include "driver/round.hpp"
#include "driver/scratch.hpp"
#include "import/read.hpp"
#include "results/doubts.hpp"
#include "views/page.hpp"

namespace nodebench::driver {
namespace {

/// One headline of the baseline, and how this node does at its case.
struct Trial {
  HeadlineKind kind;
  fleet::Reading baseline;
  double limit = 0;
  std::vector<double> attempts{};
  std::string problem{};  ///< why there is no figure; that fails it for good
  std::string doubt{};    ///< why an attempt did not count

  bool is_slow() const {
    return problem.empty() && std::ranges::none_of(attempts, [&](double value) {
             return kind.metric.higher_is_better ? value >= limit : value <= limit;
           });
  }
  bool passed() const { return problem.empty() && !is_slow(); }
};

std::vector<Trial> trials_of(const Invocation& invocation, const fleet::Node& baseline,
                             double threshold) {
  std::vector<Trial> trials;
  for (const HeadlineKind& kind : fleet::kinds_among({&baseline, 1}, invocation.suite->headlines)) {
    const auto found = baseline.headlines.find(kind.key);
    if (found == baseline.headlines.end()) continue;
    const double slack = kind.metric.higher_is_better ? -threshold : threshold;
    trials.push_back({kind, found->second, found->second.value * (1 + slack)});
  }
  return trials;
}

std::string filter_for(const std::vector<Trial>& trials) {
  const std::regex special(R"([^\w/:-])");
  std::vector<std::string> names;
  for (const Trial& trial : trials) {
    if (!trial.is_slow()) continue;
    names.push_back(
        std::regex_replace(trial.baseline.source.text().substr(0, 300), special, R"(\$&)"));
  }
  return fmt::format("--benchmark_filter=^({})$", fmt::join(names, "|"));
}

/// What one process of a suite gave.
struct Attempt {
  std::vector<Figure> figures{};
  std::map<std::string, std::string> skipped{};
  std::string crash{};
};

bool lacks_cases(const Invocation& invocation, const std::vector<Trial>& trials) {
  try {
    const Json cases =
        ask(process_of(invocation, {"--plan", "--benchmark_format=json"})).at("cases");
    return std::ranges::none_of(trials, [&](const Trial& trial) {
      return trial.is_slow() && std::ranges::any_of(cases, [&](const Json& c) {
               return c.at("name") == trial.baseline.source.text();
             });
    });
  } catch (const std::exception&) {
    return false;  // the suite is broken, as its first error says
  }
}

Attempt attempt(const Invocation& invocation, const std::vector<Trial>& trials, bool is_first,
                Json& context) {
  Attempt done;
  Outcome outcome;
  {
    const Scratch scratch;
    const auto out = scratch / "result.json";
    Process process = process_of(invocation, {filter_for(trials), Scratch::output_flag(out)});
    // All of a host's tasks make the first attempt, and so in step.
    if (const auto place = current_neighbourhood(); place && is_first && invocation.ranks == 0)
      process.variables.push_back(place->as_variable(invocation.suite->name));
    outcome = run_process(scratch.around(process));
    const bool saved = std::filesystem::exists(out);
    if (saved) {
      const Json result = read_result(out);
      std::vector<Row> rows;
      merge_result(result, 1, context, rows);
      done.figures = summarise(rows);
      for (const Json& skip : result.at("context").at("nodebench").at("skipped")) {
        done.skipped.emplace(skip.at("name"), skip.at("reason"));
      }
    }
    const std::string words = last_words(scratch / "stderr");
    if (!saved || outcome.status > 1) {
      done.crash = fmt::format("{} ended with {}{}{}", invocation.suite->program,
                               status_text(outcome), words.empty() ? "" : ": ", words);
    }
  }
  if (outcome.interruption != 0) die_by(outcome.interruption);
  // A filter that matches nothing is bad usage, and only the plan tells it from any other.
  if (outcome.status == 2 && lacks_cases(invocation, trials)) done.crash.clear();
  return done;
}

void record(const Attempt& done, const Json& ours, Trial& trial) {
  const CaseName& name = trial.baseline.source;
  const auto figure = std::ranges::find(done.figures, name, &Figure::name);
  if (!done.crash.empty()) {
    trial.problem = done.crash;
  } else if (figure == done.figures.end()) {
    trial.problem = done.skipped.contains(name.text())
                        ? "skipped: " + done.skipped.at(name.text())
                        : "this node has no such case; a baseline takes like hardware and the "
                          "same placement flags";
  } else if (figure->invalid) {
    trial.doubt = format_invalid(*figure->invalid);
  } else if (const std::string share = share_of(*figure, trial.kind.reach, ours);
             !figure->error && share != trial.kind.share) {
    trial.problem = fmt::format("it ran on {} here, and on {} in the baseline",
                                share.empty() ? "the whole" : share,
                                trial.kind.share.empty() ? "the whole" : trial.kind.share);
  } else if (const auto value = trial.kind.metric.of(*figure)) {
    trial.attempts.push_back(*value);
  } else {
    trial.problem = "failed: " + figure->error.value_or("it has no figure");
  }
}

/// A slow figure is measured again in a new process, so that a hiccup does not drain a node.
void measure(const Invocation& invocation, int attempts, std::vector<Trial>& trials,
             Json& context) {
  for (int number = 1; number <= attempts && std::ranges::any_of(trials, &Trial::is_slow);
       ++number) {
    show_progress(fmt::format("{}, attempt {}", invocation.suite->name, number));
    const Attempt done = attempt(invocation, trials, number == 1, context);
    for (Trial& trial : trials) {
      if (trial.is_slow()) record(done, context.at("nodebench"), trial);
    }
  }
  for (Trial& trial : trials) {
    if (trial.attempts.empty() && trial.problem.empty()) trial.problem = trial.doubt;
  }
  show_progress("");
}

void add_trials(Page& page, const std::vector<Trial>& trials) {
  std::vector<Cells> rows{{"", "baseline", "limit", "here", "", ""}};
  std::vector<std::string> problems;
  for (const Trial& trial : trials) {
    std::vector<std::string> values(trial.attempts.size());
    std::ranges::transform(trial.attempts, values.begin(), format_number);
    const char* fault = trial.is_slow() ? "SLOW" : "FAILED";
    rows.push_back({trial.kind.title, format_number(trial.baseline.value),
                    format_number(trial.limit), fmt::format("{}", fmt::join(values, ", ")),
                    trial.kind.metric.unit, trial.passed() ? "ok" : fault});
    if (!trial.problem.empty())
      problems.push_back(trial.baseline.source.text() + ": " + trial.problem);
  }
  page.add_table({"lrrrll", rows});
  page.add_list(problems);
}

std::vector<std::string> differences(const fleet::Node& baseline, const Json& context) {
  fleet::UsualSetup usual;
  usual.add(baseline.facts);
  std::vector<std::string> all;
  for (const fleet::Difference& one :
       usual.differences(facts_of({.context = std::make_shared<const Json>(context)}))) {
    // A prolog and a job differ in all of these, and the allowed CPUs tell what came of them.
    if (one.key.starts_with("environment.SLURM_") || one.key.starts_with("warning.noisy")) continue;
    all.push_back(fmt::format("{}: {} here, {} in the baseline", one.title, one.value, one.usual));
  }
  return all;
}

fleet::Node read_baseline(const std::string& path) {
  fleet::Node baseline = fleet::checked(fleet::read_node(path, the_loader()), the_loader());
  const auto refuse = [&](std::string_view cause) {
    throw UsageError(
        printable(fmt::format("--baseline: '{}' {}; make one with `nodebench run`", path, cause)));
  };
  if (!baseline.facts.contains("machine.cores")) refuse("was not measured by nodebench");
  if (baseline.partial) refuse("is partial");
  if (!baseline.failures.empty()) refuse("has failed cases");
  if (baseline.headlines.empty() && !baseline.invalid.empty()) {
    refuse("has only headlines that are " + format_invalid(baseline.invalid.begin()->second));
  }
  if (baseline.headlines.empty()) refuse("has no headline figure");
  return baseline;
}

/// A whole node would pass the figures of one core, however degraded it is.
void refuse_smaller_baseline(const fleet::Node& baseline, const Json& node) {
  const auto part = part_of_node(baseline.facts);
  const auto here = std::make_shared<const Json>(Json{{"nodebench", node}});
  if (!part || current_task().on_this_host > 1 || part_of_node(facts_of({.context = here}))) return;
  throw UsageError(printable(fmt::format(
      "--baseline: '{}' had only a part of its node, and this check has all of it. There, {}",
      baseline.file, *part)));
}

}  // namespace

int check(CheckOptions options) {
  if (options.baseline.empty()) throw UsageError("check needs --baseline FILE");
  fleet::Node baseline = read_baseline(options.baseline);
  // The same preset gives the same cases, of the same length. A lone suite's are the standard's.
  options.run.preset = Preset::standard;
  for (const Preset preset : {Preset::quick, Preset::full}) {
    if (baseline.facts["preset"] == to_string(preset)) options.run.preset = preset;
  }
  const Json node = describe_node(options.run);
  refuse_smaller_baseline(baseline, node);
  Json context{{"nodebench", {{"launch", node.at("launch")}, {"warnings", node.at("warnings")}}}};
  std::vector<Trial> all;
  std::vector<std::string> unchecked;
  for (const Invocation& invocation : plan_round(options.run, node)) {
    std::vector<Trial> trials = trials_of(invocation, baseline, options.threshold);
    if (!trials.empty() && invocation.skip) {
      unchecked.push_back(
          fmt::format("{} was not checked: {}", invocation.suite->name, invocation.skip->message));
      continue;
    }
    measure(invocation, options.attempts, trials, context);
    all.insert(all.end(), trials.begin(), trials.end());
  }
  if (all.empty()) {
    throw UsageError(unchecked.empty() ? "the baseline has no headline of these suites"
                                       : unchecked[0]);
  }

  for (const auto& [key, code] : baseline.invalid) {
    unchecked.push_back(
        fmt::format("{} was not checked: in the baseline it is {}", key, format_invalid(code)));
  }
  std::vector<std::string> faults;
  for (const Trial& trial : all) {
    if (!trial.passed()) faults.push_back(trial.kind.key);
  }
  Page page;
  add_trials(page, all);
  page.add_list(unchecked);
  if (!faults.empty()) page.add_list(differences(baseline, context));
  // The tables of many tasks would be mixed up.
  if (current_task().count == 1) fmt::print("{}\n", page.text());
  if (faults.empty()) {
    fmt::print("{} passed {} of {}\n", host_name(), all.size(), all.size());
  } else {
    fmt::print("{} FAILED {} of {}: {}\n", host_name(), faults.size(), all.size(),
               fmt::join(faults, " "));
  }
  return faults.empty() ? 0 : 1;
}

}  // namespace nodebench::driver
