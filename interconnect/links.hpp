#pragma once

#include <vector>

#include "interconnect/distance.hpp"

namespace nodebench::interconnect {

/// The time of the same exchange between one pair of hosts.
struct Link {
  Pair hosts;
  double seconds = 0;
};

struct Verdict {
  double usual_seconds = 0;
  IdList slow_hosts{};             ///< those with several links, all of them slow
  std::vector<Link> slow_links{};  ///< those that no slow host explains, slowest first
};

/// A link is slow if it takes over `factor` times the usual time. That is the lower quartile, not
/// the median: one slow host in four has half of all links. Takes at least one link.
Verdict judge_links(const std::vector<Link>& links, double factor);

}  // namespace nodebench::interconnect
