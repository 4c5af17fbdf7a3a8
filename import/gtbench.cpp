
#include <cmath>

#include "common/text.hpp"
#include "import/importers.hpp"

namespace nodebench::foreign {
namespace {

/// gtbench leaves the first of its 100 steps out of the time.
constexpr double timed_steps = 99;

struct GtbenchRun {
  std::vector<double> size{};
  std::string type{};
  std::string layout{};
  Keys keys{};
  double seconds = 0;
  bool is_ours = false;  ///< printed by stencil_sweep --gtbench-output
};

std::string layout_of(const std::string& backend) {
  if (backend == "cpu_ifirst" || backend == "mc") return "ifirst";
  if (backend == "cpu_kfirst" || backend == "x86") return "kfirst";
  return backend == "cuda" ? "gpu" : backend;
}

void read_setting(std::string_view line, GtbenchRun& run) {
  const std::string value = word_after(line, ":");
  if (line.starts_with("Domain size:")) {
    run.size.clear();
    for (const std::string& n : split(value, "x")) run.size.push_back(whole_number(n).value_or(0));
  }
  if (line.starts_with("Floating-point type:")) run.type = value == "float" ? "f32" : "f64";
  if (line.starts_with("GridTools backend:")) run.layout = layout_of(slug(value));
  if (line.starts_with("Runtime:") || line.starts_with("GTBench runtime:")) {
    run.is_ours = value == "nodebench";
    run.keys = value == "single_node" || run.is_ours
                   ? Keys{}
                   : Keys{{"ranks", untold}, {"runtime", slug(value)}};
  }
  if (line.starts_with("Median time:"))
    run.seconds = number(value.substr(0, value.find('s'))).value_or(0);
}

/// Nothing unless the run is described and the rate agrees with its time.
std::optional<Row> row_of(const GtbenchRun& run, double columns) {
  if (run.size.size() != 3 || run.type.empty() || run.layout.empty()) return {};
  const double plane = run.size[0] * run.size[1];
  if (!(std::abs(columns * run.seconds / plane - 1) < 1e-4)) return {};
  const auto side = [&](int axis) { return std::llround(run.size[axis]); };
  const Keys grid{{"type", run.type}, {"nx", side(0)}, {"ny", side(1)}, {"nz", side(2)}};
  return Row{
      .name = CaseName(
          "stencil/" + run.layout,
          grid + run.keys + (run.is_ours ? Keys{{"steps", untold}} : Keys{{"program", "gtbench"}})),
      .seconds = plane / columns / timed_steps,
      .counters = {{"columns_per_second", columns},
                   {"items_per_second", columns * run.size[2] * timed_steps}}};
}

Source read_blocks(const Lines& lines, bool ours) {
  Source source{.tool = ours ? "stencil_sweep" : "gtbench"};
  std::optional<GtbenchRun> run;
  std::string_view last;
  for (const std::string_view line : lines) {
    if (line == "Running GTBENCH" || line == "Running nodebench stencil_sweep") {
      if (run && run->is_ours == ours) source.cut_at(last);
      run = GtbenchRun{.is_ours = line != "Running GTBENCH"};
    } else if (run && line.starts_with("Columns per second:")) {
      const auto row = row_of(*run, number(word_after(line, ":")).value_or(0));
      if (run->is_ours == ours) row ? source.add(*row) : source.cut_at(line);
      run.reset();
    } else if (run) {
      read_setting(line, *run);
    } else if (line.starts_with("Detected error differences") && !source.samples.empty()) {
      source.fail(source.samples.size() - 1, line);
    }
    last = line;
  }
  if (run && run->is_ours == ours) source.cut_at(last);
  return source;
}

}  // namespace

Source read_stencil_sweep(const Lines& lines, const Hints& /*hints*/) {
  return read_blocks(lines, true);
}

Source read_gtbench(const Lines& lines, const Hints& /*hints*/) {
  Source source = read_blocks(lines, false);
  source.warn("different_program",
              "gtbench is a different program from our stencil: a ratio between the two compares "
              "programs as well as machines");
  return source;
}

}  // namespace nodebench::foreign
