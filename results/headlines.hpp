#pragma once

#include <functional>

#include "common/json.hpp"
#include "results/metric.hpp"

namespace nodebench {

/// What a headline describes.
enum class Reach { core, socket, node, gpu, ranks };

/// The figures from which a headline may still come, and what they were chosen from.
struct Candidates {
  std::vector<const Figure*> left;
  const Figures& all;
  const Json& machine;  ///< context.nodebench.machine; null for an imported file

  /// Keeps those with the least `misfit`, and none that has no value for it.
  void keep_least(const std::function<std::optional<double>(const Figure&)>& misfit);
};

using Narrowing = std::function<void(Candidates&)>;

void out_of_cache(Candidates& candidates);
void largest_out_of_cache(Candidates& candidates);

/// One of the few figures that characterise a machine, whether or not it was measured. It is the
/// best of the cases that remain after `narrow`.
struct HeadlineKind {
  int position = 0;  ///< orders the headlines of all the suites
  std::string key;   ///< stable, for scripts
  std::string title;
  Reach reach = Reach::node;
  Metric metric{};
  Selector cases{};
  Narrowing narrow{};
  bool in_summary = true;  ///< false if an insight shows it there
};

struct Headline {
  HeadlineKind kind;
  double value = 0;  ///< in the metric's unit
  Figure source;

  const std::string& key() const { return kind.key; }
};

/// Those that the figures give. `ours` is context.nodebench.
std::vector<Headline> headlines(const Figures& figures, const Json& ours,
                                const std::vector<HeadlineKind>& kinds);

/// context.nodebench.headlines.
Json describe_headlines(const std::vector<Headline>& headlines);

}  // namespace nodebench
