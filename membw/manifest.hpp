#pragma once

#include "results/manifest.hpp"

namespace nodebench::membw {

Manifest manifest();

}  // namespace nodebench::membw
