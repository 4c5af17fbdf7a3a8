#pragma once

// Rough fields, and what gtbench makes of them.

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "stencil/layouts.hpp"

namespace nodebench::stencil {

struct Expectation {
  Operator op;
  int steps;
  Field q;
};

struct Fixture {
  Problem problem;
  std::vector<Expectation> expectations;
};

inline Fixture read_fixture(const std::string& name) {
  const auto file = nlohmann::json::parse(std::ifstream(NODEBENCH_FIXTURES "/stencil/" + name));
  const Extent extent{file.at("nx"), file.at("ny"), file.at("nz")};
  const auto field = [&](const char* group, const char* key) -> Field {
    return [extent, values = file.at(group).at(key).get<std::vector<double>>()](
               int i, int j, std::span<double> column) {
      for (int k = 0; k < extent.nz; ++k)
        column[k] = values.at(i + extent.nx * (j + extent.ny * k));
    };
  };
  return {{extent,
           {file.at("hx"), file.at("hy"), file.at("hz"), file.at("dt"), file.at("D")},
           field("input", "q"),
           field("input", "u"),
           field("input", "v"),
           field("input", "w")},
          {{Operator::horizontal_diffusion, 1, field("q_after", "horizontal_diffusion")},
           {Operator::vertical_diffusion, 1, field("q_after", "vertical_diffusion")},
           {Operator::horizontal_advection, 1, field("q_after", "horizontal_advection")},
           {Operator::vertical_advection, 1, field("q_after", "vertical_advection")},
           {Operator::advection, 1, field("q_after", "runge_kutta_advection")},
           {Operator::step, 1, field("q_after", "one_step")},
           {Operator::step, 3, field("q_after", "three_steps")}}};
}

inline std::vector<Fixture> fixtures() {
  return {read_fixture("rough-19x7x6.json"), read_fixture("rough-7x9x21.json")};
}

inline std::unique_ptr<Solver> solve(const Layout& layout, const Job& job, const Problem& problem,
                                     int steps) {
  auto solver = layout.make_solver(job);
  solver->load(problem);
  solver->advance(steps);
  return solver;
}

}  // namespace nodebench::stencil
