#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/flags.hpp"
#include "driver/run.hpp"
#include "results/read.hpp"
#include "results/summary.hpp"
#include "results/table.hpp"

namespace nodebench::driver {
namespace {

/// A flag that the suites check and act on.
Flag passed_on(std::vector<std::string>& words, const std::string& name, const char* value_name,
               int values = 1) {
  return {name, value_name, "Passed to every suite", values,
          [&words, name](const std::vector<std::string>& given) {
            if (given.empty()) words.push_back(name);
            for (const std::string& value : given) words.push_back(name + '=' + parse_text(value));
          }};
}

Command run_command(RunOptions& options) {
  std::vector<std::string>& placement = options.placement;
  return {
      "run",
      "Characterise this node: run the suites in rounds, save one file and print a summary.",
      {value_flag(
           "--preset", "quick|standard|full", "Default quick", options.preset,
           one_of<Preset>(
               {{"quick", Preset::quick}, {"standard", Preset::standard}, {"full", Preset::full}})),
       value_flag("-o,--out", "FILE", "Default runs/HOST-TIME.json; %h is the host, %r the task",
                  options.out, parse_text),
       value_flag("--rounds", "N", "Default 3, 5 or 7, by preset", options.rounds,
                  integer_in(1, 1000)),
       list_flag("--suites", "NAME[,NAME...]", "Only these executables, or gpu_stencil",
                 options.suites, parse_text),
       passed_on(options.marks, "--label", "NAME"),
       passed_on(options.marks, "--tag", "KEY=VALUE", Flag::list),
       passed_on(placement, "--threads", "N[,N...]", Flag::list),
       passed_on(placement, "--cpus", "LIST"), passed_on(placement, "--pin", "spread|compact|none"),
       passed_on(placement, "--smt", "", 0),
       passed_on(placement, "--mem", "local|interleave|NODES"),
       passed_on(placement, "--pages", "huge|small"), passed_on(placement, "--isa", "NAME"),
       passed_on(placement, "--max-memory", "SIZE")}};
}

int show(const std::string& path, bool all) {
  const Json result = read_result(path);
  const auto damaged = [&](const std::exception& cause) {
    return UsageError(fmt::format("cannot read '{}': it is damaged: {}", path, cause.what()));
  };
  try {
    const std::vector<Figure> figures = summarise(rows_of(result));
    const std::string summary = format_summary(result.at("context"), figures);
    fmt::print("{}{}", all ? format_table(figures) + '\n' : "", summary);
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const UsageError& error) {
    throw damaged(error);
  }
  return 0;
}

int dispatch(int argc, const char* const* argv) {
  RunOptions options{.command = {argv, argv + argc}};
  options.command.front() = "nodebench";
  std::string path;
  bool all = false;
  const Command show_command{"show",
                             "Print the summary of a result file.",
                             {value_flag("file", "FILE", "A result file", path, parse_text),
                              switch_flag("--all", "List every case too", all)}};
  const auto chosen = parse_command_line({"nodebench", "Characterise an HPC node.", {}}, argc, argv,
                                         {run_command(options), show_command});
  if (!chosen) return 0;
  return *chosen == "run" ? run(options) : show(path, all);
}

}  // namespace
}  // namespace nodebench::driver

int main(int argc, char** argv) {
  return nodebench::run_main("nodebench", [&] { return nodebench::driver::dispatch(argc, argv); });
}
