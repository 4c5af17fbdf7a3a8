#include "analysis/compare/pool.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/compare/inventory.hpp"
#include "analysis/compare/machines.hpp"
#include "analysis/files.hpp"
#include "analysis/fleet/differences.hpp"
#include "common/text.hpp"

namespace nodebench {
namespace {

/// Up to so many files of a folder keep their rounds. More are samples enough, and would not fit.
constexpr std::size_t few_files = 4;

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
          printable(fmt::format("'{}' had another part of its node than the other files of {}; "
                                "give it a tag or a folder of its own",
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

/// Leaves one row for each case.
void keep_medians(Operand& file) {
  file.rows = {};
  for (Figure& figure : std::exchange(file.figures, {})) {
    file.rows.push_back({.name = figure.name,
                         .iterations = 1,
                         .seconds = figure.seconds,
                         .counters = std::move(figure.counters),
                         .error = figure.error,
                         .tool = figure.tool});
    if (figure.invalid) file.rows.back().doubts = {*figure.invalid};
  }
}

void refuse_unlike_hardware(const Operand& file, const Operand& first) {
  const Inventory own(facts_of(file));
  const Inventory usual(facts_of(first));
  if (own.cpu == usual.cpu && (own.gpu == usual.gpu || own.gpus == 0 || usual.gpus == 0)) return;
  throw UsageError(printable(
      fmt::format("'{}' and '{}' are of different hardware; give each kind a folder of its own",
                  first.argument, file.argument)));
}

}  // namespace

Operand load_folder(const std::string& folder, const Loader& loader) {
  const auto paths = list_files({folder});
  const std::string name =
      (std::filesystem::absolute(folder).lexically_normal() / "").parent_path().filename();
  std::vector<Operand> files;
  std::map<std::string, Facts> hosts;
  fleet::UsualSetup usual;
  for (const std::filesystem::path& path : paths) {
    Operand& file = files.emplace_back(load_file(path, loader));
    file.name = name;
    refuse_unlike_hardware(file, files.front());
    const Facts facts = facts_of(file);
    usual.add(facts);
    // Where a host has several files, the one that looked for GPUs tells the most.
    Facts& of_host = hosts[host_of(*file.context, path)];
    if (facts.contains("gpu.count") || !of_host.contains("gpu.count")) of_host = facts;
    if (paths.size() > few_files) keep_medians(file);
  }
  const auto oddness = [&](const Operand& file) {
    return usual.differences(facts_of(file)).size();
  };
  std::iter_swap(files.begin(), std::ranges::min_element(files, {}, oddness));
  Operand pooled = pool(files);
  pooled.argument = folder;
  pooled.hosts = std::move(hosts);
  return pooled;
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
