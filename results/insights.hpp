#pragma once

#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// What follows from a group of figures. All is empty if they were not measured.
struct Insight {
  std::string summary{};  ///< a few whole lines
  std::string details{};  ///< tables too large for the summary
  std::vector<Warning> warnings{};
};

// cache_insights.cpp
Insight tlb_reach(const std::vector<Figure>& figures);
Insight loaded_latency(const std::vector<Figure>& figures);
Insight core_to_core(const std::vector<Figure>& figures);

// memory_insights.cpp
Insight thread_scaling(const std::vector<Figure>& figures);
Insight numa_matrix(const std::vector<Figure>& figures);
Insight slow_domains(const std::vector<Figure>& figures);

// roofline.cpp
Insight roofline(const std::vector<Figure>& figures);

/// All of the above and the cache levels. `machine` is context.nodebench.machine.
Insight memory_system(const std::vector<Figure>& figures, const Json& machine);

/// Adds `cache_levels` to context.nodebench, if the figures show any.
void store_cache_levels(const std::vector<Figure>& figures, Json& ours);

/// A counter, over `divisor`, of `cases`, with a row for each
/// /from: and a column for each /to:. Empty if there are none.
std::string format_matrix(const std::vector<Figure>& figures, const Selector& cases,
                          std::string_view counter, double divisor, std::string_view title);

}  // namespace nodebench
