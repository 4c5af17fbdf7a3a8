#pragma once

#include "analysis/compare/operand.hpp"

namespace nodebench::driver {

/// Every suite, in the order in which a round runs them.
const Manifests& manifests();

/// Reads our own files and those of other tools.
Loader the_loader();

}  // namespace nodebench::driver
