#include "harness/assign_gpus.hpp"

#include <algorithm>
#include <map>

namespace nodebench {

std::vector<std::string> assign_gpus(const std::vector<GpuChoices>& ranks) {
  std::vector<std::string> taken(ranks.size());
  std::map<std::string, int> users;
  for (int limit = 1; std::ranges::count(taken, "") > 0; ++limit) {
    for (const auto list : {&GpuChoices::nearest, &GpuChoices::all}) {
      for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const std::string& gpu : ranks[rank].*list) {
          if (!taken[rank].empty() || users[gpu] >= limit) continue;
          taken[rank] = gpu;
          ++users[gpu];
        }
      }
    }
  }
  return taken;
}

}  // namespace nodebench
