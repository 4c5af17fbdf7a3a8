#pragma once

#include "stencil/problem.hpp"
#include "stencil/scheme.hpp"

namespace nodebench::stencil {

/// `problem.q` after one step of `op`, in plain scalar double: the statement of the numerics, which
/// shares no code with the kernels. A column is computed when it is first asked for, with only the
/// columns it depends on, so a huge domain can be sampled. Not for several threads at once.
Field reference_step(Operator op, const Problem& problem);

}  // namespace nodebench::stencil
