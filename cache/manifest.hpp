#pragma once

#include "results/manifest.hpp"

namespace nodebench::cache {

Manifest manifest();

}  // namespace nodebench::cache
