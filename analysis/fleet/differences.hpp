#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/compare/setup.hpp"

namespace nodebench::fleet {

/// A fact in which one node's set-up is not the usual one. All of its text is untrusted.
struct Difference {
  std::string key;
  std::string title;
  std::string value;
  std::string usual;
  int nodes = 1;  ///< how many have this value; many healthy ones make it an unlikely cause
};

/// How many nodes have each value of each fact.
class UsualSetup {
 public:
  void add(const Facts& facts);

  /// From what over half of the added nodes have in common; the rarest first.
  std::vector<Difference> differences(const Facts& facts) const;

 private:
  struct Tally {
    std::map<std::string, int> counts;
    int total = 0;
    std::string commonest;
  };

  int nodes_ = 0;
  std::map<std::string, Tally> tallies_;
};

}  // namespace nodebench::fleet
