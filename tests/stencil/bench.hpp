#pragma once

#include <vector>

#include "stencil/layouts.hpp"
#include "topo/launch.hpp"

namespace nodebench::stencil {

/// This machine, with unpinned threads, so that a test may ask for any number of them.
class Bench {
 public:
  explicit Bench(World* world = nullptr) {
    setup.topology = live_topology();
    setup.launch = current_launch(setup.topology);
    setup.isa = available_isas().front();
    setup.max_memory = std::uint64_t{1} << 32;
    setup.world = world ? world : &alone_;
    setup.teams = {{placement(1), {}}};
  }

  Placement placement(int threads) const {
    return place(setup.topology, setup.launch, {.threads = threads, .pin = Pin::none});
  }

  Job job(const Extent& extent, Precision precision = Precision::f64, int threads = 1,
          Operator op = Operator::step) const {
    return {.extent = extent,
            .precision = precision,
            .op = op,
            .placement = placement(threads),
            .setup = &setup};
  }

  Setup setup;

 private:
  World alone_;
};

inline std::vector<const Layout*> cpu_layouts() {
  return {parse_layout("ifirst"), parse_layout("kfirst")};
}

/// The largest difference over `columns`, one column after another.
inline double distance(const Field& a, const Field& b, const Rect& columns, int nz) {
  std::vector<double> first(nz);
  std::vector<double> second(nz);
  double largest = 0;
  for (int j = columns.j.begin; j < columns.j.end; ++j) {
    for (int i = columns.i.begin; i < columns.i.end; ++i) {
      a(i, j, first);
      b(i, j, second);
      largest = std::max(largest, column_distance(first, second));
    }
  }
  return largest;
}

inline Field q_of(Solver& solver) {
  return [&solver](int i, int j, std::span<double> column) { solver.read(i, j, column); };
}

}  // namespace nodebench::stencil
