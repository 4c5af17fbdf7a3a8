#include "analysis/compare/operand.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>

#include "analysis/compare/machines.hpp"
#include "analysis/compare/setup.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "results/read.hpp"

namespace nodebench {
namespace {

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
    return operand;
  } catch (const Json::exception& error) {
    throw UnreadableFile::damaged(path.string(), error);
  }
}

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

/// Each of its rounds becomes a new one, and a file without rounds is one.
void append_rounds(Operand& file, std::vector<Row>& rows) {
  int last = 0;
  if (!rows.empty()) last = *rows.back().round;
  std::map<std::optional<int>, std::vector<Row>> rounds;
  for (Row& row : file.rows) rounds[row.round].push_back(std::move(row));
  for (auto& [number, of_round] : rounds) {
    ++last;
    for (Row& row : of_round) rows.emplace_back(std::move(row)).round = last;
  }
}

/// The median of a whole node and a part of one would be neither's.
void refuse_unlike_shares(const std::vector<Operand>& files) {
  std::map<std::string, std::string> shares;
  for (const Operand& file : files) {
    for (const Headline& headline : file.headlines.valid) {
      const HeadlineKind& kind = headline.kind;
      if (shares.emplace(kind.whole_key, kind.share).first->second == kind.share) continue;
      throw UsageError(
          printable(fmt::format("--by: '{}' had another part of its node than the other files of "
                                "{}; give it a tag of its own",
                                file.argument, file.name)));
    }
  }
}

Operand pool(std::vector<Operand>& files) {
  if (files.size() == 1) return std::move(files[0]);
  refuse_unlike_shares(files);
  Operand pooled{files[0].name, files[0].argument, files[0].context, files[0].suites};
  for (Operand& file : files) {
    append_rounds(file, pooled.rows);
    pooled.skipped.merge(file.skipped);
    pooled.losses.insert(pooled.losses.end(), file.losses.begin(), file.losses.end());
  }
  derive_figures(pooled);
  return pooled;
}

}  // namespace

Operand load_operand(const std::string& argument, const Loader& loader) {
  return is_machine_name(argument) ? load_machine(find_machine(argument), loader)
                                   : load_file(argument, loader);
}

std::vector<Operand> load_operands(const std::vector<std::string>& arguments,
                                   const Loader& loader) {
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  // Two at a time, as parsing is most of a comparison, and more would multiply the memory.
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    std::future<Operand> second;
    if (i + 1 < arguments.size()) second = std::async(load_operand, arguments[i + 1], loader);
    operands.push_back(load_operand(arguments[i], loader));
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

std::vector<Operand> group_by_tag(std::vector<Operand> operands, const std::string& tag) {
  std::vector<std::vector<Operand>> groups;
  std::map<std::string, std::size_t> positions;
  for (Operand& operand : operands) {
    if (!is_machine_name(operand.argument)) {
      const Facts facts = facts_of(operand);
      const auto value = facts.find("tag." + tag);
      if (value == facts.end()) {
        throw UsageError(printable(fmt::format(
            "--by: '{0}' has no tag '{1}'; a run takes --tag {1}=VALUE", operand.argument, tag)));
      }
      operand.name = tag + '=' + value->second;
    }
    const auto [position, added] = positions.emplace(operand.name, groups.size());
    if (added) groups.emplace_back();
    groups[position->second].push_back(std::move(operand));
  }
  operands.clear();
  for (std::vector<Operand>& group : groups) operands.push_back(pool(group));
  return operands;
}

}  // namespace nodebench
