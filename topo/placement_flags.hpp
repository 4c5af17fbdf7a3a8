#pragma once

#include <string>
#include <vector>

#include "common/flags.hpp"
#include "topo/placement.hpp"

namespace nodebench {

/// --threads, which may list several counts, --cpus, --pin, --smt, --mem and --pages.
Flags placement_flags(PlacementOptions& options, std::vector<int>& threads);

/// What the options that are not at their default add to a case name, such as "/threads:8".
std::string placement_keys(const PlacementOptions& options);

}  // namespace nodebench
