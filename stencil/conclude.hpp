#pragma once

#include <vector>

#include "harness/suite.hpp"

namespace nodebench::stencil {

/// The steps that gtbench times, and so those that its "column" is taken through.
inline constexpr int gtbench_steps = 99;

/// The best size and the fall of each sweep, and where the layouts cross.
Conclusion conclude_sweeps(const std::vector<Figure>& figures, Json& context);

/// gtbench's text block for each case, in place of the table.
Conclusion conclude_as_gtbench(const std::vector<Figure>& figures, Json& context);

}  // namespace nodebench::stencil
