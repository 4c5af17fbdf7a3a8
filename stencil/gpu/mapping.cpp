#include "stencil/gpu/mapping.hpp"

#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "common/flags.hpp"
#include "common/text.hpp"

namespace nodebench::stencil::gpu {

std::vector<int> parse_device_mapping(std::string_view text) {
  const std::vector<std::string> items = split(text, ":");
  if (std::ssize(items) != std::ranges::count(text, ':') + 1) {
    throw UsageError("give a GPU for each rank of a host, such as 0:1:2:3");
  }
  std::vector<int> mapping(items.size());
  std::ranges::transform(items, mapping.begin(), integer_in(0, 1023));
  return mapping;
}

std::vector<std::string> assign_gpus(const std::vector<Choices>& ranks) {
  std::vector<std::string> taken(ranks.size());
  std::map<std::string, int> users;
  for (int limit = 1; std::ranges::count(taken, "") > 0; ++limit) {
    for (const auto list : {&Choices::nearest, &Choices::all}) {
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

}  // namespace nodebench::stencil::gpu
