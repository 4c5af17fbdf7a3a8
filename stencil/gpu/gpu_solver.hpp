#pragma once

#include <memory>

#include "stencil/solver.hpp"

namespace nodebench::stencil::gpu {

/// On the GPU `job.device`.
std::unique_ptr<Solver> make_solver(const Job& job);

}  // namespace nodebench::stencil::gpu
