#include "interconnect/links.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace nodebench::interconnect {

Verdict judge_links(const std::vector<Link>& links, double factor) {
  std::vector<Link> sorted = links;
  std::ranges::sort(sorted, std::greater{}, &Link::seconds);
  Verdict verdict{sorted[sorted.size() - 1 - (sorted.size() - 1) / 4].seconds};

  std::vector<Link> slow;
  std::map<int, int> slow_counts;
  std::set<int> sound_hosts;
  for (const Link& link : sorted) {
    if (link.seconds > factor * verdict.usual_seconds) {
      slow.push_back(link);
      ++slow_counts[link.hosts.first];
      ++slow_counts[link.hosts.second];
    } else {
      sound_hosts.insert({link.hosts.first, link.hosts.second});
    }
  }
  for (const auto& [host, count] : slow_counts) {
    if (count > 1 && !sound_hosts.contains(host)) verdict.slow_hosts.push_back(host);
  }
  const auto is_slow = [&](int host) {
    return std::ranges::binary_search(verdict.slow_hosts, host);
  };
  for (const Link& link : slow) {
    if (!is_slow(link.hosts.first) && !is_slow(link.hosts.second))
      verdict.slow_links.push_back(link);
  }
  return verdict;
}

}  // namespace nodebench::interconnect
