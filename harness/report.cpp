#include "harness/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/error.hpp"
#include "common/text.hpp"
#include "harness/context.hpp"
#include "results/doubts.hpp"
#include "results/figure_table.hpp"
#include "results/noise.hpp"
#include "results/result_file.hpp"

namespace nodebench {
namespace {

/// When Hydra is hung up on or loses a rank, it kills the others with no signal that they could
/// catch. So under it we save as often as a twentieth of the time allows.
std::chrono::nanoseconds pause_after_save(std::chrono::nanoseconds took) {
  constexpr std::chrono::nanoseconds usual = std::chrono::seconds(10);
  return environment_text("MPI_LOCALNRANKS") ? std::min(20 * took, usual) : usual;
}

bool stdout_takes_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment_text("TERM").value_or("dumb") != "dumb" &&
         !environment_text("NO_COLOR");
}

}  // namespace

Report::Report(std::string program, const std::vector<std::string>& command, const Options& options,
               const Setup& setup, const Plan& plan, const std::string& energy_status)
    : program_(std::move(program)),
      options_(options.benchmark),
      plan_(plan),
      next_save_(std::chrono::steady_clock::now() + pause_after_save({})) {
  if (!options_.out.empty()) {
    // Ranks that measure together make one result.
    const Task task = setup.world->size() > 1 ? Task{} : setup.launch.task;
    file_.emplace(prepare_output_path(options_.out, task));
  }
  context_ = std::make_shared<Json>(make_context(command, options, setup));
  (*context_)["nodebench"]["cpu_energy"] = energy_status;
  if (plan.describe) plan.describe((*context_)["nodebench"]);

  for (const Warning& warning : plan.warnings) warn(warning);
  Json skipped = Json::array();
  for (const Case& c : plan.cases) {
    if (!c.skip) continue;
    skipped.push_back(
        {{"name", c.name.text()}, {"reason", c.skip->message}, {"code", c.skip->code}});
    skips_[c.skip->message].push_back(c.name.text());
  }
  (*context_)["nodebench"]["skipped"] = skipped;
  for (const auto& [reason, names] : skips_) {
    say(fmt::format("{}: skipped {}: {}\n", program_, some_of(names, 1), reason));
  }
}

void Report::warn(const Warning& warning) {
  if (add_warning(warnings_, warning)) print_warning(program_, warning);
}

void Report::add(const Measurement& measurement) {
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  const Row& row = measurement.rows.front();
  std::vector<Row>& kept = rows_[row.name];
  if (row.error) kept.clear();
  kept.insert(kept.end(), measurement.rows.begin(), measurement.rows.end());
  if (row.error) {
    say(fmt::format("{}: error: {}: {}\n", program_, row.name, *row.error));
  }
  for (const Warning& warning : measurement.findings.warnings) warn(warning);
  const std::vector<IdSet>& seen = measurement.findings.thread_cpus;
  for (std::size_t thread = 0; thread < seen.size(); ++thread) {
    thread_cpus_.try_emplace(seen.size(), seen.size()).first->second[thread] |= seen[thread];
  }

  const auto now = std::chrono::steady_clock::now();
  if (file_ && !file_->is_stream() && now >= next_save_) {
    try {
      save(true);
    } catch (const std::exception& error) {  // measure on: stdout will still have the result
      warn({"save_failed", error.what()});
    }
    const auto end = std::chrono::steady_clock::now();
    next_save_ = end + pause_after_save(end - now);
  }
}

void Report::finish(bool partial) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(finished_, true)) return;
  // The file comes first, since a closed pipe on stdout ends the process; neither loses the other.
  std::exception_ptr failure;
  try {
    if (file_) save(partial);
  } catch (...) {
    failure = std::current_exception();
  }
  fmt::print("{}", render(false, partial));
  std::fflush(stdout);
  if (failure) std::rethrow_exception(failure);
}

void Report::save(bool partial) {
  const bool failed = rows_.empty() || std::ranges::any_of(rows_, [](const auto& of_case) {
                        return !!of_case.second.front().error;
                      });
  file_->save(render(true, partial), !partial && !failed);
}

std::vector<Row> Report::rows() const {
  std::vector<Row> all;
  for (const Case& c : plan_.cases) {
    const auto found = rows_.find(c.name);
    if (found != rows_.end()) all.insert(all.end(), found->second.begin(), found->second.end());
  }
  return all;
}

std::string Report::render_table(const std::vector<Figure>& figures, bool to_file) const {
  TableStyle style{.time_unit = options_.time_unit,
                   .colour = !to_file && options_.colour.value_or(stdout_takes_colour())};
  for (const PerfEvent& event : options_.perf_events) style.more_counters.push_back(event.name);
  std::string text;
  for (const auto& [key, value] : options_.context)
    text += printable(fmt::format("{}: {}", key, value)) + '\n';
  std::string skips;
  for (const auto& [reason, names] : skips_)
    skips += printable(fmt::format("skipped {}: {}", some_of(names, 1), reason)) + '\n';
  return text + format_figures(figures, style) + skips +
         fmt::format("CPU energy: {}.\n",
                     (*context_)["nodebench"]["cpu_energy"].get<std::string>());
}

std::string Report::render(bool to_file, bool partial) {
  const Format format = to_file ? options_.out_format : options_.format;
  const RowStyle style{
      options_.time_unit.value_or(TimeUnit{}),
      options_.report_aggregates_only || (!to_file && options_.display_aggregates_only)};
  std::vector<Row> all = rows();
  spread_doubts(warnings_, all);
  Json context = *context_;
  Json& ours = context["nodebench"];
  const Conclusion conclusion =
      plan_.conclude ? plan_.conclude(summarise(all), ours) : Conclusion{};
  spread_doubts(conclusion.warnings, all);
  if (finished_) {  // an earlier conclusion may not hold for the whole run
    for (const Warning& warning : conclusion.warnings) warn(warning);
    for (const Warning& warning : explain_noise(all)) warn(warning);
  }
  if (format == Format::csv) return format_csv(all, style);
  if (format == Format::console) {
    const Figures figures = summarise(all);
    const bool rests_on_invalid =
        !conclusion.text.empty() && !conclusion.replaces_table &&
        std::ranges::any_of(figures, [](const Figure& figure) { return !!figure.invalid; });
    return (conclusion.replaces_table ? "" : render_table(figures, to_file)) +
           (rests_on_invalid ? "What follows describes the invalid figures too.\n" : "") +
           conclusion.text + (partial ? "Partial: the run was stopped before its end.\n" : "");
  }

  ours["partial"] = partial;
  ours["thread_cpus"] = Json::array();
  for (const auto& [threads, cpus] : thread_cpus_) {
    Json& team = ours["thread_cpus"].emplace_back();
    for (const IdSet& of_thread : cpus) team.push_back(of_thread.list());
  }
  ours["warnings"] = describe_warnings(warnings_);
  return format_json(context, all, style);
}

}  // namespace nodebench
