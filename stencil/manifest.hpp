#pragma once

#include "results/manifest.hpp"

namespace nodebench::stencil {

/// The CPU's layouts.
Manifest manifest();
/// The GPU's, which a run starts by itself.
Manifest gpu_manifest();

}  // namespace nodebench::stencil
