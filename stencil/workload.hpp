#pragma once

#include <memory>

#include "harness/case.hpp"
#include "stencil/solver.hpp"

namespace nodebench::stencil {

/// Verifies `solver` on rough data, and then times it on the benchmark problem. With `restart`,
/// every run begins at the initial state.
std::unique_ptr<Workload> make_workload(std::unique_ptr<Solver> solver, const Job& job,
                                        bool restart);

}  // namespace nodebench::stencil
