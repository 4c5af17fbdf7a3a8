#include "analysis/compare/operand.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>

#include "analysis/compare/machines.hpp"
#include "analysis/compare/pool.hpp"
#include "common/error.hpp"
#include "results/read.hpp"

namespace nodebench {
namespace {

Operand load_machine(const Machine& machine, const Loader& loader) {
  Operand operand{.suites = loader.suites};
  if (machine.result.empty()) {
    operand.context = std::make_shared<const Json>(Json{{"nodebench", Json::object()}});
    operand.published = machine.figures;
  } else {
    operand = load_file(machine.result, loader);
  }
  operand.name = operand.argument = machine.name;
  return operand;
}

/// Each operand that shares its name gets `rename(operand, position)` instead.
template <class Rename>
void rename_twins(std::vector<Operand>& operands, const Rename& rename) {
  std::map<std::string, int> uses;
  for (const Operand& operand : operands) ++uses[operand.name];
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (uses[operands[i].name] > 1) operands[i].name = rename(operands[i], i);
  }
}

}  // namespace

std::string host_of(const Json& context, const std::filesystem::path& file) {
  for (const char* path : {"/nodebench/launch/slurm_node", "/host_name"}) {
    const Json name = context.value(Json::json_pointer(path), Json());
    if (name.is_string() && !name.get<std::string>().empty()) return name;
  }
  return file.stem().string();
}

void derive_figures(Operand& operand) {
  operand.figures = summarise(operand.rows);
  operand.headlines =
      headlines(operand.figures, operand.context->at("nodebench"), headline_kinds(*operand.suites));
}

Operand load_file(const std::filesystem::path& path, const Loader& loader) {
  Json result = loader.read(path);
  try {
    Operand operand{.argument = path.string(), .suites = loader.suites, .rows = rows_of(result)};
    operand.context = std::make_shared<const Json>(std::move(result.at("context")));
    const Json& ours = operand.context->at("nodebench");
    operand.name = ours.value("label", "");
    if (operand.name.empty()) operand.name = path.stem().string();
    for (const Json& skip : ours.value("skipped", Json::array())) {
      operand.skipped.emplace(CaseName::parse(skip.at("name").get<std::string>()),
                              skip.at("reason"));
    }
    if (ours.value("partial", false)) {
      operand.losses.push_back(
          fmt::format("'{}' is partial: its run was stopped before its end", operand.argument));
    }
    for (const Json& warning : ours.value("warnings", Json::array())) {
      if (warning.at("code") != "suite_failed") continue;
      operand.losses.push_back(
          fmt::format("in '{}', {}", operand.argument, warning.at("message").get<std::string>()));
    }
    derive_figures(operand);
    for (const Headline& headline : operand.headlines.valid) {
      for (const Part& part : headline.parts) {
        if (part.is_behind)
          operand.losses.push_back(
              fmt::format("in '{}', {}", operand.argument, format_laggard(headline.kind, part)));
      }
    }
    return operand;
  } catch (const Json::exception& error) {
    throw UnreadableFile::damaged(path.string(), error);
  }
}

Operand load_operand(const std::string& argument, const Loader& loader) {
  return is_machine_name(argument) ? load_machine(find_machine(argument), loader)
                                   : load_file(argument, loader);
}

std::vector<Operand> load_operands(const std::vector<std::string>& arguments,
                                   const Loader& loader) {
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  const auto load = [&](const std::string& argument) {
    std::error_code reported_on_reading;
    return std::filesystem::is_directory(argument, reported_on_reading)
               ? load_folder(argument, loader)
               : load_operand(argument, loader);
  };
  // Two at a time, as parsing is most of a comparison, and more would multiply the memory.
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    std::future<Operand> second;
    if (i + 1 < arguments.size()) second = std::async(load, arguments[i + 1]);
    operands.push_back(load(arguments[i]));
    if (second.valid()) operands.push_back(second.get());
  }
  rename_twins(operands, [](const Operand& operand, std::size_t /*position*/) {
    return std::filesystem::path(operand.argument).stem().string();
  });
  rename_twins(operands,
               [](const Operand& operand, std::size_t /*position*/) { return operand.argument; });
  rename_twins(operands, [](const Operand& operand, std::size_t position) {
    return fmt::format("{} ({})", operand.name, position + 1);
  });
  return operands;
}

}  // namespace nodebench
