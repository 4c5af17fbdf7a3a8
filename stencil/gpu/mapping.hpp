#pragma once

#include <string>
#include <string_view>
#include <vector>

// Which rank takes which GPU. All of it is pure.

namespace nodebench::stencil::gpu {

/// "0:1:2:3": a GPU for each rank of a host. Throws UsageError.
std::vector<int> parse_device_mapping(std::string_view text);

/// The GPUs that one rank may take, by names that mean the same to every rank.
struct Choices {
  std::vector<std::string> nearest;
  std::vector<std::string> all;  ///< not empty
};

/// Each rank gets its nearest GPU that is still free, or else any free one. GPUs are shared only
/// once a rank finds none free, and then evenly.
std::vector<std::string> assign_gpus(const std::vector<Choices>& ranks);

}  // namespace nodebench::stencil::gpu
