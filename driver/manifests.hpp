#pragma once

#include "analysis/compare/operand.hpp"

namespace nodebench::driver {

/// Reads our own files and those of other tools.
Loader the_loader();

}  // namespace nodebench::driver
