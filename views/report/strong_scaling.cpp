// One grid of the stencil on more and more threads, or ranks.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/compare/setup.hpp"
#include "views/report/chart.hpp"

namespace nodebench::report {
namespace {

struct Curve {
  std::size_t machine = 0;  ///< of its first file
  std::map<double, Point> by_count{};
};

/// What the points of a curve share.
struct Work {
  double size = 0;  ///< negative, so that the largest grid comes first
  std::string view;
  std::string series;
  std::string hardware;
  auto operator<=>(const Work&) const = default;
};

/// Each count of ranks is a launch and so a file of its own. Files are of one machine if they have
/// one label, or none and one model of processor.
std::string hardware_of(const Operand& machine) {
  Facts facts = facts_of(machine);
  std::string label;
  read_context(machine, "/label", [&](const Json& json) { label = json; });
  if (!label.empty()) return label;
  return facts.contains("machine.cpu_model") ? facts["machine.cpu_model"] + facts["gpu.name"]
                                             : machine.name;
}

Work work_of(const Point& point, bool over_ranks, const std::string& hardware) {
  Keys series{{"what", point.figure->name.what()}};
  for (const auto& [key, value] : point.keys) {
    const bool is_grid = key == "nx" || key == "ny" || key == "nz" || key == "type";
    const bool follows_count =
        key == "threads" ||
        (over_ranks && (key == "ranks" || key == "cart" || key == "device_mapping"));
    if (!is_grid && !follows_count) series.emplace_back(key, value);
  }
  // Ranks that divide the same cores among them are not more hardware.
  if (over_ranks && point.figure->name.what() != "gpu") {
    series.emplace_back("threads", fmt::format("{}", point.value("cpu_threads")));
  }
  const double nx = point.value("key:nx");
  const double ny = point.value("key:ny");
  const double nz = point.value("key:nz");
  const std::string type = value_in(point.keys, "type").value_or("?");
  return {-nx * ny * nz, fmt::format("{} x {} x {}, {}", nx, ny, nz, type), legend_of(series),
          hardware};
}

Band scaled(const Band& band, double factor) {
  return {band.median * factor, band.low * factor, band.high * factor};
}

/// Against its smallest count, with the line of perfect scaling from there.
void add_curve(Plot& plot, const Work& work, const Curve& curve, const std::string& counter) {
  const auto& [first_count, first] = *curve.by_count.begin();
  for (auto [count, point] : curve.by_count) {
    const double growth = count / first_count;
    point.machine = curve.machine;
    point.view = work.view;
    point.series = work.series;
    point.values[counter] = {count, count, count};
    const Band speed_up =
        scaled(point.values.at("items_per_second"), 1 / first.value("items_per_second"));
    point.values["speed_up"] = speed_up;
    point.values["efficiency"] = scaled(speed_up, 1 / growth);
    plot.points.push_back(point);

    plot.points.push_back({.machine = curve.machine,
                           .values = {{counter, point.values[counter]},
                                      {"speed_up", {growth, growth, growth}},
                                      {"efficiency", {1, 1, 1}}},
                           .view = work.view,
                           .series = work.series,
                           .guide = true,
                           .label = count == curve.by_count.rbegin()->first ? "ideal" : ""});
  }
}

}  // namespace

Plot strong_scaling(const Definition& definition, const Input& input) {
  std::vector<std::string> hardware;
  hardware.reserve(input.machines.size());
  for (const Operand& machine : input.machines) hardware.push_back(hardware_of(machine));

  std::map<Work, std::vector<Curve>> all;
  for (const Point& point : input.cases) {
    const double count = point.value(definition.x_counter, 1);
    if (point.figure->name.suite() != "stencil" || point.value("items_per_second") <= 0 ||
        count < 1 || value_in(point.keys, "scaling")) {
      continue;
    }
    std::vector<Curve>& curves =
        all[work_of(point, definition.x_counter == "ranks", hardware[point.machine])];
    // A count that was measured again starts another curve.
    auto curve =
        std::ranges::find_if(curves, [&](const Curve& c) { return !c.by_count.contains(count); });
    if (curve == curves.end()) curve = curves.insert(curve, {point.machine});
    curve->by_count.emplace(count, point);
  }

  Plot plot;
  for (const auto& [work, curves] : all) {
    for (const Curve& curve : curves) {
      if (curve.by_count.size() > 1) add_curve(plot, work, curve, definition.x_counter);
    }
  }
  return plot;
}

}  // namespace nodebench::report
