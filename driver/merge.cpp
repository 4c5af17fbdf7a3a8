#include "driver/merge.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/doubts.hpp"
#include "results/noise.hpp"
#include "results/read.hpp"

namespace nodebench::driver {
namespace {

void add_missing_keys(Json& to, const Json& from) {
  for (const auto& [key, value] : from.items()) {
    if (!to.contains(key)) to[key] = value;
  }
}

void merge_thread_cpus(Json& teams, const Json& team) {
  const auto same = std::find_if(teams.begin(), teams.end(),
                                 [&](const Json& known) { return known.size() == team.size(); });
  if (same == teams.end()) {
    teams.push_back(team);
    return;
  }
  for (std::size_t thread = 0; thread < team.size(); ++thread) {
    for (const Json& cpu : team[thread]) add_once((*same)[thread], cpu);
  }
}

}  // namespace

void add_once(Json& list, const Json& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

void merge_result(const Json& result, int round, Json& context, std::vector<Row>& rows) {
  std::vector<Row> own = rows_of(result);
  // Only the driver sees the launcher, and so whether its tasks share CPUs.
  std::vector<Warning> of_launch = warnings_of(context.at("nodebench"));
  std::erase_if(of_launch, [&](const Warning& warning) {
    return warning.code != "shared_cpus" ||
           context.at("nodebench").at("launch").at("launcher").is_null();
  });
  spread_doubts(of_launch, own);
  for (Row& row : own) {
    row.round = round;
    rows.push_back(std::move(row));
  }
  add_missing_keys(context, result.at("context"));
  Json& ours = context["nodebench"];
  const Json& theirs = result.at("context").at("nodebench");
  add_missing_keys(ours, theirs);
  for (const Json& skip : theirs.at("skipped")) add_once(ours["skipped"], skip);
  for (const Json& warning : theirs.at("warnings")) {
    // These judge the repetitions, and are drawn anew from those of all rounds.
    const std::string code = warning.at("code");
    if (!code.starts_with(noise_code) && code != "slow_domain") add_once(ours["warnings"], warning);
  }
  for (const Json& team : theirs.at("thread_cpus")) merge_thread_cpus(ours["thread_cpus"], team);
}

}  // namespace nodebench::driver
