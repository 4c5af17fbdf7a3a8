#include "common/error.hpp"
#include "driver/subcommands.hpp"

namespace nodebench::driver {
namespace {

int dispatch(int argc, const char* const* argv) {
  const std::vector<Subcommand> subcommands{
      run_subcommand({argv, argv + argc}),
      show_subcommand(),
      compare_subcommand(),
      explain_subcommand(),
      machines_subcommand(),
      import_subcommand(),
      export_subcommand(),
      report_subcommand(),
      fleet_subcommand(),
      check_subcommand(),
  };
  std::vector<Command> commands;
  commands.reserve(subcommands.size());
  for (const Subcommand& subcommand : subcommands) commands.push_back(subcommand.command);
  const auto chosen =
      parse_command_line({"nodebench", "Characterise an HPC node.", {}}, argc, argv, commands);
  for (const Subcommand& subcommand : subcommands) {
    if (subcommand.command.name == chosen) return subcommand.run();
  }
  return 0;
}

}  // namespace
}  // namespace nodebench::driver

int main(int argc, char** argv) {
  return nodebench::run_main("nodebench", [&] { return nodebench::driver::dispatch(argc, argv); });
}
