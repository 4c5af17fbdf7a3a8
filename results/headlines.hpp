#pragma once

#include <string>
#include <vector>

#include "common/json.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// One of the few figures that characterise a machine.
struct Headline {
  std::string key;  ///< stable, for scripts
  std::string title;
  double value = 0;
  std::string unit;
  bool higher_is_better = true;
  Figure source;
};

/// Those that the figures give. `machine` is context.nodebench.machine, for its cache sizes;
/// null or empty for an imported file.
std::vector<Headline> headlines(const std::vector<Figure>& figures, const Json& machine);

/// What a headline is, whether or not it was measured.
struct HeadlineKind {
  std::string key;
  std::string title;
  const char* counter = "";
  const char* unit = "";
  double divisor = 1;  ///< from the counter to the unit
  bool higher_is_better = true;
};

/// All of them, in the order of the summary.
std::vector<HeadlineKind> headline_kinds();

/// context.nodebench.headlines.
Json describe_headlines(const std::vector<Headline>& headlines);

}  // namespace nodebench
