#include "results/headlines.hpp"
#include "common/text.hpp"
#include "results/rank_distance.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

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

double number_at(const Json& ours, const std::string& path) {
  const Json::json_pointer pointer(path);
  return ours.contains(pointer) && ours.at(pointer).is_number() ? ours.at(pointer).get<double>()
                                                                : 0;
}

/// The cores that a figure had, and those that it could have had; 0 where that is unknown.
std::pair<double, double> cores_of(const Figure& figure, Reach reach, const Json& ours) {
  const double sockets = reach == Reach::socket ? number_at(ours, "/machine/packages") : 1;
  const double all = std::floor(number_at(ours, "/machine/cores") / std::max(1.0, sockets));
  double threads =
      figure.counter("cpu_threads").value_or(all) * figure.counter("ranks").value_or(1);
  if (figure.name.has("smt") && !figure.name.has("threads"))
    threads /= std::max(1.0, number_at(ours, "/machine/threads_per_core"));
  return {std::min(all, figure.counter("cpu_cores").value_or(std::ceil(threads))), all};
}

/// The best valid one, unless one that a neighbour slowed might have been better.
const Figure& best_of(const std::vector<const Figure*>& figures, const Metric& metric) {
  return *std::ranges::min(figures, {}, [&](const Figure* figure) {
    const bool waited = figure->invalid == "cpu_wait";
    const double lost = figure->counter("worst_cpu_wait_share")
                            .value_or(figure->counter("cpu_wait_share").value_or(0));
    const double ran = waited ? std::max(0.01, 1 - lost) : 1;
    const double value = *metric.of(*figure);
    return std::pair(figure->invalid && !waited,
                     metric.higher_is_better ? -value / ran : value * ran);
  });
}

Candidates candidates_for(const HeadlineKind& kind, const Figures& figures, const Json& ours) {
  static const Json no_machine;
  const Json& machine = ours.contains("machine") ? ours.at("machine") : no_machine;
  Candidates candidates{{}, figures, machine};
  for (const Figure& figure : figures) {
    if (kind.cases(figure.name) && kind.metric.of(figure)) candidates.left.push_back(&figure);
  }
  if (kind.reach == Reach::node || kind.reach == Reach::socket) {
    candidates.keep_least([&](const Figure& figure) -> std::optional<double> {
      if (spans_hosts(figure.name) || figure.counter("hosts") > 1) return {};
      return -cores_of(figure, kind.reach, ours).first;
    });
  }
  if (kind.narrow && !candidates.left.empty()) kind.narrow(candidates);
  return candidates;
}

Headline headline_of(const HeadlineKind& kind, const std::vector<const Figure*>& candidates,
                     const Json& ours) {
  const Figure& best = best_of(candidates, kind.metric);
  Headline headline{kind.of_share(share_of(best, kind.reach, ours)), *kind.metric.of(best), best};
  std::map<Keys, std::vector<const Figure*>> parts;
  for (const Figure* figure : candidates) {
    Keys part = figure->name.keys();
    std::erase_if(part,
                  [&](const Key& key) { return std::ranges::count(kind.parts, key.name) == 0; });
    if (!part.empty() && !figure->invalid) parts[part].push_back(figure);
  }
  for (const auto& [part, figures] : parts)
    headline.parts.emplace_back(format_keys(part), best_of(figures, kind.metric));
  return headline;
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
    // Arrays that were too small stay, to say why there is no headline.
    return !is_out_of_cache(*figure, cache) && !(figure->invalid && figure->counter("array_bytes"));
  });
}

void largest_out_of_cache(Candidates& candidates) {
  out_of_cache(candidates);
  candidates.keep_least(
      [](const Figure& figure) { return -figure.counter("footprint_bytes").value_or(0); });
}

HeadlineKind HeadlineKind::of_share(const std::string& text) const {
  HeadlineKind kind = *this;
  if (text.empty()) return kind;
  kind.share = text;
  if (key.ends_with(".node")) {
    kind.key.erase(key.rfind('.'));
    kind.title.erase(std::min(title.rfind(','), title.size()));
  }
  kind.key += fmt::format(".{}", fmt::join(split(lower_case(text), " "), "_"));
  kind.title += ", " + text;
  return kind;
}

std::string share_of(const Figure& figure, Reach reach, const Json& ours) {
  if (reach == Reach::gpu) {
    const long index = std::labs(
        std::strtol(figure.name.value("device").value_or("0").substr(0, 4).c_str(), nullptr, 10));
    const std::string device = fmt::format("/gpu/devices/{}/", index);
    const Json::json_pointer mig(device + "mig");
    if (!ours.contains(mig) || ours.at(mig) != true) return "";
    return fmt::format("MIG of {} SMs", number_at(ours, device + "multiprocessors"));
  }
  if (reach != Reach::node && reach != Reach::socket) return "";
  const auto [cores, all] = cores_of(figure, reach, ours);
  return cores < all ? fmt::format("{} of {} cores", cores, all) : "";
}

std::vector<HeadlineKind> with_shares(const std::vector<HeadlineKind>& kinds,
                                      const std::set<std::string>& shares) {
  std::vector<HeadlineKind> all;
  for (const HeadlineKind& kind : kinds) {
    all.push_back(kind);
    for (const std::string& share : shares) {
      if (!share.empty()) all.push_back(kind.of_share(share));
    }
  }
  return all;
}

Headlines headlines(const Figures& figures, const Json& ours,
                    const std::vector<HeadlineKind>& kinds) {
  Headlines found;
  for (const HeadlineKind& kind : kinds) {
    const Candidates candidates = candidates_for(kind, figures, ours);
    if (candidates.left.empty()) continue;
    Headline headline = headline_of(kind, candidates.left, ours);
    if (candidates.invalid) headline.source.invalid = candidates.invalid;
    (headline.source.invalid ? found.invalid : found.valid).push_back(std::move(headline));
  }
  return found;
}

void store_headlines(const Headlines& headlines, Json& ours) {
  Json valid = Json::array();
  for (const auto& [kind, value, source, parts] : headlines.valid) {
    Json& json = valid.emplace_back(Json{{"key", kind.key},
                                         {"value", value},
                                         {"unit", kind.metric.unit},
                                         {"better", kind.metric.direction()},
                                         {"spread", source.spread},
                                         {"samples", source.samples},
                                         {"case", source.name.text()}});
    if (!kind.share.empty()) json["part"] = kind.share;
    for (const auto& [part, figure] : parts) {
      json["parts"].push_back(
          {{"part", part}, {"value", *kind.metric.of(figure)}, {"case", figure.name.text()}});
    }
  }
  ours["headlines"] = valid;
  Json& invalid = ours["invalid_headlines"] = Json::array();
  for (const Headline& headline : headlines.invalid) {
    invalid.push_back({{"key", headline.key()},
                       {"code", *headline.source.invalid},
                       {"case", headline.source.name.text()}});
  }
}

}  // namespace nodebench
