#include "driver/run.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "common/error.hpp"
#include "common/flags.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/signals.hpp"
#include "common/text.hpp"
#include "driver/merge.hpp"
#include "driver/process.hpp"
#include "results/headlines.hpp"
#include "results/read.hpp"
#include "results/result_file.hpp"
#include "results/summary.hpp"

namespace nodebench::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// A temporary folder for what the suites write.
class Scratch {
 public:
  Scratch() {
    std::string pattern = environment_text("TMPDIR").value_or("/tmp") + "/nodebench-XXXXXX";
    if (!mkdtemp(pattern.data())) {
      throw std::runtime_error(
          fmt::format("cannot create {}: {}; set TMPDIR", pattern, std::strerror(errno)));
    }
    folder_ = pattern;
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  fs::path operator/(const char* name) const { return folder_ / name; }

 private:
  fs::path folder_;
};

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// What a process said on stderr, from its first error on if it names one.
std::string last_words(const fs::path& errors) {
  std::ostringstream stream;
  stream << std::ifstream(errors).rdbuf();
  const std::string text = stream.str();
  constexpr std::string_view mark = ": error: ";
  const std::size_t error = text.find(mark);
  return fmt::format("{:.1000}",
                     trim(text.substr(error == std::string::npos ? 0 : error + mark.size())));
}

std::string output_path(const RunOptions& options) {
  const Task task = current_task();
  if (options.out) return expand_output_path(*options.out, task, host_name());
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
  explicit Run(const RunOptions& options)
      : options_(options), path_(output_path(options)), file_(path_) {}

  Outcome execute() {
    const int rounds = options_.rounds.value_or(rounds_of(options_.preset));
    std::vector<Invocation> round_plan = prepare(rounds);
    for (int round = 1; round <= rounds; ++round) {
      for (Invocation& invocation : round_plan) {
        if (invocation.skip || outcome_.interruption != 0) continue;
        show_progress(fmt::format("round {}/{}: {}", round, rounds, invocation.program));
        run_suite(invocation, round);
        checkpoint(merged_);
      }
    }
    show_progress("");
    finish();
    return outcome_;
  }

 private:
  Outcome spawn(const Words& command, bool alone, const std::function<void()>& tick = {}) {
    const Outcome outcome =
        run_process({command, scratch_ / "stdout", scratch_ / "stderr", alone}, tick);
    if (outcome.interruption != 0) outcome_.interruption = outcome.interruption;
    return outcome;
  }

  /// node_topo checks the flags, and alone sees the launcher, whose tasks share the host's memory.
  std::vector<Invocation> prepare(int rounds) {
    const Words command =
        joined({{program_path("node_topo"), "--json"}, options_.placement, options_.marks});
    const Outcome outcome = spawn(command, false);
    if (outcome.interruption != 0) return {};
    if (outcome.status == 2) throw UsageError(last_words(scratch_ / "stderr"));
    if (outcome.status != 0) throw std::runtime_error(last_words(scratch_ / "stderr"));
    const Json node = Json::parse(std::ifstream(scratch_ / "stdout"));
    max_memory_ = "--max-memory=" + node.at("launch").at("max_memory_bytes").dump();

    merged_.context = {{"executable", "nodebench"},
                       {"nodebench",
                        {{"schema", schema_version},
                         {"command", options_.command},
                         {"preset", to_string(options_.preset)},
                         {"rounds", rounds},
                         {"partial", true},
                         {"headlines", Json::array()},
                         {"launch", node.at("launch")},
                         {"warnings", node.at("warnings")}}}};
    std::vector<Invocation> all = invocations(options_.preset, node);
    keep_chosen(all);
    for (Invocation& invocation : all) {
      if (!fs::exists(program_path(invocation.program))) invocation.skip = "it was not built";
      if (!invocation.skip) continue;
      merged_.note("skipped", {{"name", invocation.program}, {"reason", *invocation.skip}});
    }
    return all;
  }

  void keep_chosen(std::vector<Invocation>& all) const {
    Words names;
    for (const Invocation& invocation : all) {
      if (std::ranges::count(names, invocation.name) == 0) names.push_back(invocation.name);
    }
    Words chosen;
    for (const std::string& name : options_.suites)
      chosen.push_back(names[find_choice(name, names)]);
    std::erase_if(all, [&](const Invocation& invocation) {
      return !chosen.empty() && std::ranges::count(chosen, invocation.name) == 0;
    });
  }

  void run_suite(Invocation& invocation, int round) {
    const fs::path result = scratch_ / "result.json";
    fs::remove(result);
    Words placement = options_.placement;
    if (!invocation.launcher.empty()) {  // it has a rank in place of each thread
      std::erase_if(placement, [](const auto& word) { return word.starts_with("--threads="); });
    }
    const Words command = joined({invocation.launcher,
                                  {program_path(invocation.program)},
                                  invocation.arguments,
                                  placement,
                                  options_.marks,
                                  {max_memory_, "--benchmark_out=" + result.string()}});
    const Outcome outcome = spawn(command, true, [&] {
      if (!fs::exists(result)) return;
      Merged so_far = merged_;
      merge_result(read_result(result), round, so_far.context, so_far.rows);
      checkpoint(so_far);
    });

    bool whole = false;
    if (fs::exists(result)) {
      const Json theirs = read_result(result);
      merge_result(theirs, round, merged_.context, merged_.rows);
      whole = theirs.at("context").at("nodebench").at("partial") == false && outcome.status <= 1;
      if (theirs.at("benchmarks").empty()) invocation.skip = "all its cases are skipped";
    }
    if (whole || outcome.interruption != 0) return;
    outcome_.status = 1;
    const std::string message =
        fmt::format("{} ended with status {}, so cases are missing: {}", invocation.program,
                    outcome.status, last_words(scratch_ / "stderr"));
    merged_.note("warnings", {{"code", "suite_failed"}, {"message", message}});
  }

  bool save(Merged& merged) const {
    if (!merged.started() || (file_.existed() && !merged.measured())) return false;
    Json& ours = merged.context["nodebench"];
    ours["headlines"] = describe_headlines(headlines(summarise(merged.rows), ours.at("machine")));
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

  void finish() {
    if (!merged_.started()) {
      if (outcome_.interruption != 0) return;
      const Json& ours = merged_.context["nodebench"];
      throw std::runtime_error("no suite could run: " +
                               to_text(ours.value("skipped", ours.at("warnings"))));
    }
    merged_.context["nodebench"]["partial"] = outcome_.interruption != 0;
    const bool failed =
        std::ranges::any_of(merged_.rows, [](const Row& row) { return !!row.error; });
    if (failed || !merged_.measured()) outcome_.status = 1;
    // Printed first, so that a failed save does not lose it; a closed pipe must not stop the save.
    std::signal(SIGPIPE, SIG_IGN);
    std::fputs(format_summary(merged_.context, summarise(merged_.rows)).c_str(), stdout);
    std::fflush(stdout);
    if (save(merged_)) fmt::print(stderr, "Saved {}\n", path_);
  }

  const RunOptions& options_;
  std::string path_;
  OutputFile file_;
  Scratch scratch_;
  std::string max_memory_;
  Merged merged_;
  Outcome outcome_;
};

}  // namespace

int run(const RunOptions& options) {
  const Outcome outcome = Run(options).execute();
  if (outcome.interruption != 0) die_by(outcome.interruption);
  return outcome.status;
}

}  // namespace nodebench::driver
