#include "topo/id_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/flags.hpp"

namespace nodebench {

IdList parse_id_list(std::string_view text) {
  const auto number = integer_in(0, max_cpus - 1);
  IdList ids;
  try {
    for (const std::string& item : split_items({std::string(text)})) {
      const std::size_t dash = item.find('-');
      const bool range = dash != std::string::npos;
      const std::size_t colon = range ? item.find(':', dash) : std::string::npos;
      const int first = number(item.substr(0, dash));
      const int last = range ? number(item.substr(dash + 1, colon - dash - 1)) : first;
      const int stride = colon == std::string::npos ? 1 : number(item.substr(colon + 1));
      if (last < first || stride == 0) throw UsageError("a range must rise");
      for (int id = first; id <= last; id += stride) ids.push_back(id);
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("'{}' is not a list such as 0-3,8: {}", text, error.what()));
  }
  return sorted_unique(ids);
}

std::string format_id_list(IdList ids) {
  ids = sorted_unique(std::move(ids));
  std::string text;
  for (std::size_t first = 0; first < ids.size();) {
    std::size_t last = first;
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", ids[first]);
    if (last > first) text += fmt::format("-{}", ids[last]);
    first = last + 1;
  }
  return text;
}

IdList sorted_unique(IdList ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

bool contains(const IdList& ids, int id) { return std::ranges::find(ids, id) != ids.end(); }

}  // namespace nodebench
