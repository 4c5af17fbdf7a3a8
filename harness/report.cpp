#include "harness/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/context.hpp"
#include "results/noise.hpp"
#include "results/result_file.hpp"
#include "results/table.hpp"

namespace nodebench {

Report::Report(std::string program, const std::vector<std::string>& command, const Options& options,
               const Setup& setup, const Plan& plan, const std::string& energy_status)
    : program_(std::move(program)), options_(options), plan_(plan) {
  if (options.out) {
    // Ranks that measure together make one result.
    const Task task = setup.world->size() > 1 ? Task{} : setup.launch.task;
    file_.emplace(prepare_output_path(*options.out, task));
  }
  context_ = std::make_shared<Json>(make_context(command, options, setup));
  (*context_)["nodebench"]["cpu_energy"] = energy_status;
  if (plan.describe) plan.describe((*context_)["nodebench"]);

  for (const Warning& warning : plan.warnings) warn(warning);
  Json skipped = Json::array();
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Case& c : plan.cases) {
    if (!c.skip) continue;
    skipped.push_back({{"name", c.name}, {"reason", *c.skip}});
    by_reason[*c.skip].push_back(c.name);
  }
  (*context_)["nodebench"]["skipped"] = skipped;
  for (const auto& [reason, names] : by_reason) {
    const std::string others =
        names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
    fmt::print(stderr, "{}: skipped {}{}: {}\n", program_, names[0], others, reason);
  }
}

void Report::warn(const Warning& warning) {
  if (add_warning(warnings_, warning)) print_warning(program_, warning);
}

void Report::add(const Measurement& measurement) {
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  rows_.insert(rows_.end(), measurement.rows.begin(), measurement.rows.end());
  if (const Row& row = measurement.rows.front(); row.error) {
    fmt::print(stderr, "{}: error: {}: {}\n", program_, row.name, *row.error);
  }
  for (const Warning& warning : measurement.findings.warnings) warn(warning);
  const std::vector<IdList>& seen = measurement.findings.thread_cpus;
  for (std::size_t thread = 0; thread < seen.size(); ++thread) {
    IdList& cpus = thread_cpus_.try_emplace(seen.size(), seen.size()).first->second[thread];
    cpus.insert(cpus.end(), seen[thread].begin(), seen[thread].end());
    cpus = sorted_unique(cpus);
  }

  const auto now = std::chrono::steady_clock::now();
  if (file_ && !file_->is_stream() && now - saved_at_ >= std::chrono::seconds(10)) {
    saved_at_ = now;
    try {
      save(true);
    } catch (const std::exception& error) {  // measure on: stdout will still have the result
      warn({"save_failed", error.what()});
    }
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
  fmt::print("{}", render(options_.format, partial));
  std::fflush(stdout);
  if (failure) std::rethrow_exception(failure);
}

void Report::save(bool partial) {
  const bool measured = std::ranges::any_of(rows_, [](const Row& row) { return !row.error; });
  if (measured || !file_->existed()) file_->save(render(options_.out_format, partial));
}

std::string Report::render(Format format, bool partial) {
  Json context = *context_;
  Json& ours = context["nodebench"];
  const std::vector<Figure> figures = summarise(rows_);
  const Conclusion conclusion = plan_.conclude ? plan_.conclude(figures, ours) : Conclusion{};
  if (finished_) {  // an earlier conclusion may not hold for the whole run
    for (const Warning& warning : conclusion.warnings) warn(warning);
    for (const Warning& warning : explain_noise(rows_)) warn(warning);
  }
  if (format == Format::csv) return format_csv(rows_);
  if (format == Format::console) {
    const std::string energy =
        fmt::format("CPU energy: {}.\n", ours["cpu_energy"].get<std::string>());
    return (conclusion.replaces_table ? "" : format_table(figures) + energy) + conclusion.text +
           (partial ? "Partial: the run was stopped before its end.\n" : "");
  }

  ours["partial"] = partial;
  ours["thread_cpus"] = Json::array();
  for (const auto& [threads, cpus] : thread_cpus_) ours["thread_cpus"].push_back(cpus);
  ours["warnings"] = describe_warnings(warnings_);
  return format_json(context, rows_);
}

}  // namespace nodebench
