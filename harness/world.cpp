#include "harness/world.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.hpp"

namespace nodebench {

std::optional<std::string> World::first_complaint(const std::string& mine) {
  for (const std::string& complaint : all_gather(mine)) {
    if (!complaint.empty()) return complaint;
  }
  return {};
}

void World::together(const std::function<void()>& step) {
  if (size() == 1) {
    step();
    return;
  }
  std::string error;  // its first character tells the kind
  try {
    step();
  } catch (const UsageError& cause) {
    error = fmt::format("U{}", cause.what());
  } catch (const std::exception& cause) {
    error = fmt::format("E{}", cause.what());
  }
  if (max(error.empty() ? 0 : 1) == 0) return;

  const std::vector<std::string> errors = all_gather(error);
  const auto first = std::ranges::find_if(errors, [](const auto& text) { return !text.empty(); });
  std::string message = first->substr(1);
  if (std::ranges::count(errors, *first) < size()) {
    message = fmt::format("rank {}: {}", first - errors.begin(), message);
  }
  if (first->front() == 'U') throw UsageError(message);
  throw std::runtime_error(message);
}

}  // namespace nodebench
