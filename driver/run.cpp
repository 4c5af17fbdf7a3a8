#include "driver/run.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/signals.hpp"
#include "driver/manifests.hpp"
#include "driver/merge.hpp"
#include "driver/process.hpp"
#include "driver/round.hpp"
#include "driver/scratch.hpp"
#include "import/read.hpp"
#include "results/headlines.hpp"
#include "results/noise.hpp"
#include "results/result_file.hpp"
#include "views/summary.hpp"

namespace nodebench::driver {
namespace {

namespace fs = std::filesystem;

std::string output_path(const RunOptions& options) {
  const Task task = current_task();
  if (options.out) return prepare_output_path(*options.out, task);
  std::error_code reported_by_output_file;
  fs::create_directory("runs", reported_by_output_file);
  return fmt::format("runs/{}-{:%Y%m%d-%H%M%S}{}.json", host_name(),
                     fmt::gmtime(std::time(nullptr)),
                     task.count > 1 ? fmt::format("-task{}", task.index) : "");
}

/// The result so far.
struct Merged {
  Json context;
  std::vector<Row> rows{};

  void note(const char* list, const Json& item) { add_once(context["nodebench"][list], item); }
  /// A suite's file has brought the machine's description.
  bool started() const { return context.contains("date"); }
  bool measured() const {
    return std::ranges::any_of(rows, [](const Row& row) { return !row.error; });
  }
};

class Run {
 public:
  Run(const RunOptions& options, Json node)
      : options_(options), node_(std::move(node)), path_(output_path(options)), file_(path_) {}

  Outcome execute() {
    const int rounds = options_.round_count();
    std::vector<Invocation> round_plan = prepare(rounds);
    for (int round = 1; round <= rounds; ++round) {
      for (Invocation& invocation : round_plan) {
        if (invocation.skip || outcome_.interruption != 0) continue;
        show_progress(fmt::format("round {}/{}: {}", round, rounds, invocation.suite->program));
        run_suite(invocation, round);
        checkpoint(merged_);
      }
    }
    show_progress("");
    finish();
    return outcome_;
  }

 private:
  std::vector<Invocation> prepare(int rounds) {
    merged_.context = {{"executable", "nodebench"},
                       {"nodebench",
                        {{"schema", schema_version},
                         {"command", options_.command},
                         {"preset", to_string(options_.preset)},
                         {"rounds", rounds},
                         {"partial", true},
                         {"headlines", Json::array()},
                         {"invalid_headlines", Json::array()},
                         {"failed", Json::array()},
                         {"launch", node_.at("launch")},
                         {"warnings", node_.at("warnings")}}}};
    const int nodes = environment_number("SLURM_JOB_NUM_NODES").value_or(1);
    if (nodes > 1 && current_task().launcher.empty()) {
      const std::string message = fmt::format(
          "this job has {} nodes, and a batch script runs on the first alone; to measure each, "
          "use `srun --ntasks-per-node=1 -c N nodebench run --out 'fleet/%h.json'`",
          nodes);
      merged_.note("warnings", {{"code", "one_node_of_job"}, {"message", message}});
    }
    std::vector<Invocation> all = plan_round(options_, node_);
    for (const Invocation& invocation : all) {
      if (!invocation.skip) continue;
      merged_.note("skipped", {{"name", invocation.suite->name},
                               {"reason", invocation.skip->message},
                               {"code", invocation.skip->code}});
    }
    return all;
  }

  void run_suite(Invocation& invocation, int round) {
    const fs::path result = scratch_ / "result.json";
    fs::remove(result);
    const auto command = command_of(invocation, {"--benchmark_out=" + result.string()});
    const Outcome outcome =
        run_process({command, scratch_ / "stdout", scratch_ / "stderr", true}, [&] {
          if (!fs::exists(result)) return;
          Merged so_far = merged_;
          merge_result(read_result(result), round, so_far.context, so_far.rows);
          checkpoint(so_far);
        });

    if (outcome.interruption != 0) outcome_.interruption = outcome.interruption;

    bool whole = false;
    if (fs::exists(result)) {
      const Json theirs = read_result(result);
      merge_result(theirs, round, merged_.context, merged_.rows);
      whole = theirs.at("context").at("nodebench").at("partial") == false && outcome.status <= 1;
      if (theirs.at("benchmarks").empty())
        invocation.skip = Reason{"no_cases", "all its cases are skipped"};
    }
    if (whole || outcome.interruption != 0) return;
    outcome_.status = 1;
    const std::string words = last_words(scratch_ / "stderr");
    const std::string message =
        fmt::format("{} ended with {}, so cases are missing{}{}", invocation.suite->program,
                    status_text(outcome), words.empty() ? "" : ": ", words);
    merged_.note("warnings", {{"code", "suite_failed"}, {"message", message}});
  }

  bool save(Merged& merged) const {
    if (!merged.started() || (file_.existed() && !merged.measured())) return false;
    Json& ours = merged.context["nodebench"];
    const std::vector<Figure> figures = summarise(merged.rows);
    store_headlines(headlines(figures, ours, headline_kinds(manifests())), ours);
    for (const Figure& figure : figures) {
      if (figure.error) merged.note("failed", figure.name.text());
    }
    for (const Manifest& suite : manifests()) {
      if (suite.store) suite.store(figures, ours);
    }
    file_.save(format_json(merged.context, merged.rows));
    return true;
  }

  void checkpoint(Merged& merged) const {
    try {
      if (!file_.is_stream()) save(merged);
    } catch (const std::exception& error) {  // measure on: the last save may yet succeed
      print_warning("nodebench", {"save_failed", error.what()});
    }
  }

  /// What only all rounds together can tell.
  void conclude() {
    const Json& machine = merged_.context["nodebench"].at("machine");
    for (const auto& warnings :
         {insights_of(summarise(merged_.rows), machine, manifests()).warnings,
          explain_noise(merged_.rows)}) {
      for (const Json& warning : describe_warnings(warnings)) merged_.note("warnings", warning);
    }
  }

  void finish() {
    if (!merged_.started()) {
      if (outcome_.interruption != 0) return;
      const Json& ours = merged_.context["nodebench"];
      throw std::runtime_error("no suite could run: " +
                               to_text(ours.value("skipped", ours.at("warnings"))));
    }
    merged_.context["nodebench"]["partial"] = outcome_.interruption != 0;
    conclude();
    const bool failed =
        std::ranges::any_of(merged_.rows, [](const Row& row) { return !!row.error; });
    if (failed || !merged_.measured()) outcome_.status = 1;
    // Printed first, so that a failed save does not lose it; a closed pipe must not stop the save.
    std::signal(SIGPIPE, SIG_IGN);
    // The screens of many tasks would be mixed up, and unreadable.
    const bool one_of_many = current_task().count > 1;
    const auto format = one_of_many ? format_summary_line : format_summary;
    std::fputs(format(merged_.context, summarise(merged_.rows), manifests()).c_str(), stdout);
    std::fflush(stdout);
    if (save(merged_) && !one_of_many) fmt::print(stderr, "Saved {}\n", path_);
  }

  const RunOptions& options_;
  Json node_;
  std::string path_;
  OutputFile file_;
  Scratch scratch_;
  Merged merged_;
  Outcome outcome_;
};

}  // namespace

int run(const RunOptions& options) {
  const Outcome outcome = Run(options, describe_node(options)).execute();
  if (outcome.interruption != 0) die_by(outcome.interruption);
  return outcome.status;
}

}  // namespace nodebench::driver
