#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/table.hpp"
#include "results/result_file.hpp"
#include "views/fleet.hpp"
#include "views/fleet_phrases.hpp"

namespace nodebench::fleet {
namespace {

Json to_json(const Distribution& figure) {
  return {{"key", figure.kind.key},
          {"unit", figure.kind.metric.unit},
          {"better", figure.kind.metric.direction()},
          {"nodes", figure.nodes},
          {"median", figure.median},
          {"mad", figure.mad},
          {"noise", figure.noise},
          {"min", figure.min},
          {"max", figure.max},
          {"limit", figure.nodes < least_nodes ? Json() : Json(figure.limit())},
          {"histogram", figure.histogram},
          {"missing", figure.missing}};
}

Json to_json(const Group& group, const Standout& standout) {
  const Node& node = group.nodes[standout.node];
  Json figures = Json::array();
  for (const Deviation& deviation : standout.deviations) {
    const Distribution& figure = group.distributions[deviation.distribution];
    const Part& part = deviation.part;
    Json& json = figures.emplace_back(Json{{"key", figure.kind.key},
                                           {"value", part.value},
                                           {"ratio", part.value / figure.centre(part)},
                                           {"worse", deviation.gain < 0 || part.is_behind}});
    if (!part.name.empty()) json.update({{"part", part.name}, {"part_title", part.title}});
  }
  Json differences = Json::array();
  for (const auto& [key, title, value, usual, nodes] : standout.differences) {
    differences.push_back({{"key", key}, {"value", value}, {"usual", usual}, {"nodes", nodes}});
  }
  return {{"host", node.host},
          {"file", node.file},
          {"verdict", verdict(group, standout)},
          {"failures", node.failure_phrases()},
          {"findings", findings(group, standout)},
          {"figures", figures},
          {"differences", differences}};
}

Json to_json(const Group& group) {
  Json json{{"hardware", group.hardware},
            {"judged", group.is_judged()},
            {"typical_file", group.typical_file.empty() ? Json() : Json(group.typical_file)},
            {"headlines", Json::array()},
            {"standouts", Json::array()}};
  for (const Distribution& figure : group.distributions)
    json["headlines"].push_back(to_json(figure));
  for (const Standout& standout : group.standouts)
    json["standouts"].push_back(to_json(group, standout));
  for (const Node& node : group.nodes) json["hosts"].push_back(node.host);
  return json;
}

std::vector<HeadlineKind> measured_kinds(const Fleet& fleet) {
  std::vector<HeadlineKind> kinds = fleet.kinds;
  std::erase_if(kinds, [&](const HeadlineKind& kind) {
    return std::ranges::none_of(fleet.groups, [&](const Group& group) {
      return std::ranges::any_of(group.distributions,
                                 [&](const Distribution& one) { return one.kind.key == kind.key; });
    });
  });
  return kinds;
}

std::string csv_row(const Node& node, const std::string& hardware, const std::string& state,
                    const std::vector<HeadlineKind>& kinds) {
  Cells row{node.host, node.file, hardware, state};
  for (const HeadlineKind& kind : kinds) {
    const auto found = node.headlines.find(kind.key);
    row.push_back(found == node.headlines.end() ? Cell() : Cell::exact(found->second.value));
  }
  return nodebench::format_csv(row);
}

}  // namespace

std::string format_json(const Fleet& fleet) {
  Json json{{"files", fleet.files},         {"earlier_files", fleet.earlier_files},
            {"bad_hosts", fleet.bad_hosts}, {"left_out", Json::array()},
            {"notes", fleet.notes},         {"groups", Json::array()}};
  for (const LeftOut& file : fleet.left_out) {
    json["left_out"].push_back({{"file", file.file}, {"kind", file.kind}, {"reason", file.reason}});
  }
  for (const Group& group : fleet.groups) json["groups"].push_back(to_json(group));
  return to_text(json) + '\n';
}

std::string format_csv(const Fleet& fleet) {
  const std::vector<HeadlineKind> kinds = measured_kinds(fleet);
  Cells head{Cell::bare("host"), Cell::bare("file"), Cell::bare("hardware"), Cell::bare("verdict")};
  for (const HeadlineKind& kind : kinds)
    head.emplace_back(kind.key + " (" + kind.metric.unit + ')');
  std::string text = nodebench::format_csv(head);
  for (const Group& group : fleet.groups) {
    Names states;
    for (const Node& node : group.nodes)
      states.emplace_back(group.is_judged(node) ? "ok" : "not judged");
    for (const Standout& standout : group.standouts)
      states[standout.node] = verdict(group, standout);
    for (std::size_t n = 0; n < group.nodes.size(); ++n) {
      text += csv_row(group.nodes[n], group.hardware, states[n], kinds);
      for (const std::string& file : group.is_network ? Names() : group.nodes[n].earlier_files)
        text += csv_row({file, group.nodes[n].host}, group.hardware, "superseded", kinds);
    }
  }
  for (const LeftOut& file : fleet.left_out) {
    text += csv_row({file.file, file.host}, "", file.kind, kinds);
  }
  return text;
}

}  // namespace nodebench::fleet
