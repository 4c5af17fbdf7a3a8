#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench {

/// CPUs or NUMA nodes, by the numbers that the operating system gives them.
using IdList = std::vector<int>;

/// Twice what Linux can be configured for.
inline constexpr int max_cpus = 16384;

/// "0-3,8" or "0-14:2", as `taskset -c` takes them; sorted and unique. Throws UsageError.
IdList parse_id_list(std::string_view text);
std::string format_id_list(IdList ids);

IdList sorted_unique(IdList ids);
bool contains(const IdList& ids, int id);

}  // namespace nodebench
