#include "stencil/gpu/mapping.hpp"

#include <algorithm>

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

}  // namespace nodebench::stencil::gpu
