#pragma once

#include <string>
#include <vector>

namespace nodebench {

/// The GPUs that one rank may take, by names that mean the same to every rank.
struct GpuChoices {
  std::vector<std::string> nearest;
  std::vector<std::string> all;  ///< not empty
};

/// Each rank gets its nearest GPU that is still free, or else any free one. GPUs are shared only
/// once a rank finds none free, and then evenly.
std::vector<std::string> assign_gpus(const std::vector<GpuChoices>& ranks);

}  // namespace nodebench
