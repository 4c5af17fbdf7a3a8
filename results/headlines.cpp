#include "results/headlines.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace nodebench {
namespace {

/// Of the whole node; 0 if the file does not tell.
double last_level_bytes(const Json& machine) {
  if (!machine.contains("caches")) return 0;
  std::map<int, double> levels{{0, 0}};
  for (const Json& cache : machine.at("caches")) {
    levels[cache.at("level")] += cache.at("bytes").get<double>() * cache.at("count").get<double>();
  }
  return levels.rbegin()->second;
}

std::optional<Headline> headline_of(const HeadlineKind& kind, const Figures& figures,
                                    const Json& machine) {
  Candidates candidates{{}, figures, machine};
  for (const Figure& figure : figures) {
    if (kind.cases(figure.name) && kind.metric.of(figure)) candidates.left.push_back(&figure);
  }
  if (kind.narrow && !candidates.left.empty()) kind.narrow(candidates);
  candidates.keep_least([&](const Figure& figure) {
    return *kind.metric.of(figure) * (kind.metric.higher_is_better ? -1 : 1);
  });
  if (candidates.left.empty()) return {};
  const Figure& best = *candidates.left.front();
  return Headline{kind, *kind.metric.of(best), best};
}

}  // namespace

void Candidates::keep_least(const std::function<std::optional<double>(const Figure&)>& misfit) {
  std::map<double, std::vector<const Figure*>> by_misfit;
  for (const Figure* figure : left) {
    if (const auto value = misfit(*figure)) by_misfit[*value].push_back(figure);
  }
  left = by_misfit.empty() ? std::vector<const Figure*>() : by_misfit.begin()->second;
}

void out_of_cache(Candidates& candidates) {
  const double cache = last_level_bytes(candidates.machine);
  std::erase_if(candidates.left, [&](const Figure* figure) {
    const double bytes = figure->counter("footprint_bytes").value_or(0);
    return bytes <= 0 || bytes < 4 * figure->counter("cache_bytes").value_or(cache);
  });
}

void largest_out_of_cache(Candidates& candidates) {
  out_of_cache(candidates);
  candidates.keep_least([](const Figure& figure) { return -*figure.counter("footprint_bytes"); });
}

std::vector<Headline> headlines(const Figures& figures, const Json& ours,
                                const std::vector<HeadlineKind>& kinds) {
  const Json machine = ours.value("machine", Json());
  std::vector<Headline> found;
  for (const HeadlineKind& kind : kinds) {
    if (auto headline = headline_of(kind, figures, machine)) found.push_back(std::move(*headline));
  }
  return found;
}

Json describe_headlines(const std::vector<Headline>& headlines) {
  Json list = Json::array();
  for (const auto& [kind, value, source] : headlines) {
    list.push_back({{"key", kind.key},
                    {"value", value},
                    {"unit", kind.metric.unit},
                    {"better", kind.metric.direction()},
                    {"spread", source.spread},
                    {"samples", source.samples},
                    {"case", source.name.text()}});
  }
  return list;
}

}  // namespace nodebench
