#pragma once

#include "results/manifest.hpp"

namespace nodebench::gpu {

Manifest manifest();

}  // namespace nodebench::gpu
