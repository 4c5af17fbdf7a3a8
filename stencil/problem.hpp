#pragma once

#include <functional>
#include <span>

#include "stencil/grid.hpp"
#include "stencil/scheme.hpp"

namespace nodebench::stencil {

/// Writes the nz values of the column at global (i, j). Threads may call it at once.
using Field = std::function<void(int i, int j, std::span<double> column)>;

/// The largest absolute difference; infinite if either holds a NaN.
double column_distance(std::span<const double> a, std::span<const double> b);

struct Constants {
  double hx = 0;
  double hy = 0;
  double hz = 0;
  double dt = 0;
  double diffusivity = 0.05;
};

/// A scalar q in a steady wind, on a box that is periodic in all three directions.
struct Problem {
  Extent extent{};
  Constants constants{};
  Field q{};
  Field u{};
  Field v{};
  Field w{};  ///< level k lies half a spacing below q's
};

/// A problem that an operator solves, and its exact solution.
struct SmoothProblem : Problem {
  std::function<Field(double time)> exact{};
};

/// One period of the operator's own problem, with the given time step.
SmoothProblem smooth_problem(Operator op, const Extent& extent, double dt);

/// The problem that is timed, as gtbench poses it: repeated horizontally so that the cells stay
/// about as wide as they are high, with dt = 0.001 unless that would be unstable.
SmoothProblem benchmark_problem(Operator op, const Extent& extent);

/// Noise in q and in winds of both signs, with a long time step, so that every term of the scheme
/// leaves a mark on the result. The values are exact in float: the limiter is discontinuous, and
/// must take the same decisions in both precisions.
Problem rough_problem(const Extent& extent);

}  // namespace nodebench::stencil
