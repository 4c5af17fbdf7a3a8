#include <nlohmann/json.hpp>

#include "membw/plan.hpp"
#include "results/insights.hpp"

namespace nodebench::membw {

Conclusion conclude(const std::vector<Figure>& figures, Json& context) {
  store_cache_levels(figures, context);
  const Insight insight = memory_system(figures, context.at("machine"));
  return {.text = insight.summary.empty() ? "" : '\n' + insight.details + insight.summary,
          .warnings = insight.warnings};
}

}  // namespace nodebench::membw
