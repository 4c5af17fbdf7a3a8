#pragma once

#include "results/manifest.hpp"

namespace nodebench::interconnect {

Manifest manifest();

}  // namespace nodebench::interconnect
