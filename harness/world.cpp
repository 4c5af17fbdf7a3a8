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

std::vector<std::optional<Reason>> World::gather_reasons(const std::optional<Reason>& mine) {
  std::vector<std::optional<Reason>> all;
  if (max(mine ? 1 : 0) == 0) return all;
  for (const std::string& text : all_gather(mine ? mine->code + ' ' + mine->message : "")) {
    const std::size_t space = text.find(' ');
    all.push_back(text.empty()
                      ? std::nullopt
                      : std::optional(Reason{text.substr(0, space), text.substr(space + 1)}));
  }
  return all;
}

void World::together(const std::function<void()>& step) {
  if (size() == 1) {
    step();
    return;
  }
  std::optional<Reason> error;
  try {
    step();
  } catch (const UsageError& cause) {
    error = Reason{"usage", cause.what()};
  } catch (const std::exception& cause) {
    error = reason_of(cause);
  }
  const std::vector<std::optional<Reason>> errors = gather_reasons(error);
  const auto first = std::ranges::find_if(errors, &std::optional<Reason>::has_value);
  if (first == errors.end()) return;
  std::string message = (*first)->message;
  if (std::ranges::count(errors, *first) < size())
    message = fmt::format("rank {}: {}", first - errors.begin(), message);
  if ((*first)->code == "usage") throw UsageError(message);
  throw Failure((*first)->code, message);
}

}  // namespace nodebench
