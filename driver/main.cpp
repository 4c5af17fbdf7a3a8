#include <cstdlib>
#include <new>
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
      contract_subcommand(),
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
  // The JSON library allocates in its destructors, so std::bad_alloc would end in an abort.
  std::set_new_handler([] {
    nodebench::say("nodebench: error: out of memory; raise `ulimit -v`, or give it fewer files\n");
    std::_Exit(2);
  });
  return nodebench::run_main("nodebench", [&] { return nodebench::driver::dispatch(argc, argv); });
}
