#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "analysis/files.hpp"
#include "common/error.hpp"
#include "common/output_file.hpp"
#include "driver/contracts.hpp"
#include "driver/manifests.hpp"
#include "driver/subcommands.hpp"
#include "views/report/report.hpp"

namespace nodebench::driver {
namespace {

struct ReportOptions {
  std::vector<std::string> files;
  std::string out;
  std::string title;
  bool fleet = false;
  std::string contract;
};

std::string page_of(const ReportOptions& options) {
  if (!options.contract.empty()) {
    if (options.fleet) throw UsageError("--contract and --fleet are different pages; give one");
    std::string text;
    const contract::Contract terms = read_contract(options.contract, &text);
    const auto for_all = [&](const Facts& /*facts*/) -> const contract::Contract& { return terms; };
    return report::format_acceptance(
        contract::judge_files(for_all, list_files(options.files), the_loader()), text,
        options.title);
  }
  std::error_code reported_on_reading;
  const auto is_folder = [&](const std::string& path) {
    return std::filesystem::is_directory(path, reported_on_reading);
  };
  if (!options.fleet && std::ranges::none_of(options.files, is_folder)) {
    return report::format_report(load_operands(options.files, the_loader()), options.title);
  }
  return report::format_fleet(
      fleet::survey(list_files(options.files), fleet::default_threshold, the_loader()),
      options.title);
}

int write_report(const ReportOptions& options) {
  std::optional<OutputFile> out;
  if (!options.out.empty()) {
    out.emplace(options.out);
    out->replace_only("HTML page", report::doctype);
  } else if (isatty(STDOUT_FILENO) != 0) {
    throw UsageError("name the page, as in `-o report.html`");
  }
  const std::string page = page_of(options);
  if (out) {
    out->save(page);
  } else {
    fmt::print("{}", page);
  }
  if (report::needs_internet()) {
    print_warning("nodebench", {"linked_libraries",
                                "the page's charts need the internet, since npm could not fetch "
                                "their libraries for this build; see docs/report.md"});
  }
  return 0;
}

}  // namespace

Subcommand report_subcommand() {
  const auto options = std::make_shared<ReportOptions>();
  return {
      {"report",
       "Draw one or more machines as one HTML page.",
       {{"files", "FILE...", "Result files, other tools' logs, or @machine", Flag::list,
         [options](const std::vector<std::string>& files) { options->files = files; }},
        value_flag("-o,--out", "FILE", "The page; default: stdout", options->out, parse_text),
        switch_flag("--fleet", "Distributions over many nodes; the default for a folder",
                    options->fleet),
        value_flag("--contract", "FILE", "How the nodes meet this contract", options->contract,
                   parse_text),
        value_flag("--title", "TEXT", "Default: the machines' names", options->title, parse_text)}},
      [options] { return write_report(*options); }};
}

}  // namespace nodebench::driver
