#pragma once

#include <string>
#include <vector>

#include "common/flags.hpp"
#include "topo/placement.hpp"

namespace nodebench {

/// --threads, which may list several counts, --cpus, --pin, --smt, --mem and --pages.
Flags placement_flags(PlacementOptions& options, std::vector<int>& threads);

}  // namespace nodebench
