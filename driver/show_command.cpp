#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "driver/subcommands.hpp"
#include "results/insights.hpp"
#include "results/read.hpp"
#include "results/summary.hpp"
#include "results/table.hpp"

namespace nodebench::driver {
namespace {

struct ShowOptions {
  std::string path;
  bool all = false;
};

int show(const std::string& path, bool all) {
  const Json result = read_result(path);
  const auto damaged = [&](const std::exception& cause) {
    return UsageError(fmt::format("cannot read '{}': it is damaged: {}", path, cause.what()));
  };
  try {
    const std::vector<Figure> figures = summarise(rows_of(result));
    const std::string summary = format_summary(result.at("context"), figures);
    if (all) {
      const Json& machine = result.at("context").at("nodebench").at("machine");
      fmt::print("{}\n{}", format_table(figures), memory_system(figures, machine).details);
    }
    fmt::print("{}", summary);
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const UsageError& error) {
    throw damaged(error);
  }
  return 0;
}

}  // namespace

Subcommand show_subcommand() {
  const auto options = std::make_shared<ShowOptions>();
  return {{"show",
           "Print the summary of a result file.",
           {value_flag("file", "FILE", "A result file", options->path, parse_text),
            switch_flag("--all", "List every case too", options->all)}},
          [options] { return show(options->path, options->all); }};
}

}  // namespace nodebench::driver
