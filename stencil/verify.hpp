#pragma once

#include "stencil/solver.hpp"

// Both checks are collective, and throw on every rank or on none.

namespace nodebench::stencil {

/// Takes one step on rough data and compares it with the reference at sampled columns. The smooth
/// problem cannot do this job: its error is smaller with advection left out.
void verify_on_rough_data(Solver& solver, const Job& job);

/// The largest difference from the exact solution over all ranks, `steps` after loading `problem`.
double error_after(Solver& solver, const Job& job, const SmoothProblem& problem,
                   std::int64_t steps);

/// What truncation and rounding can explain of that error, with a wide margin.
double error_limit(const Constants& constants, Precision precision, std::int64_t steps);

/// The most steps after which that limit is still far below the solution, which decays. Any more,
/// and a field of zeros would pass.
std::int64_t checkable_steps(const Constants& constants, Precision precision);

}  // namespace nodebench::stencil
