#pragma once

#include <memory>

#include "stencil/cpu/shape.hpp"
#include "stencil/layouts.hpp"
#include "stencil/solver.hpp"

namespace nodebench::stencil::cpu {

Footprint footprint(Order order, const Job& job, const Rect& columns);

std::unique_ptr<Solver> make_solver(Order order, const Job& job);

}  // namespace nodebench::stencil::cpu
