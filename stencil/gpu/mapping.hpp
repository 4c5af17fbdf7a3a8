#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench::stencil::gpu {

/// "0:1:2:3": a GPU for each rank of a host. Throws UsageError.
std::vector<int> parse_device_mapping(std::string_view text);

}  // namespace nodebench::stencil::gpu
