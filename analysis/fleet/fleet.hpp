#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/fleet/differences.hpp"
#include "analysis/fleet/distribution.hpp"
#include "analysis/fleet/node.hpp"

namespace nodebench::fleet {

/// A figure of one node that lies outside its distribution.
struct Deviation {
  std::size_t distribution = 0;  ///< a position in Group::distributions
  double value = 0;
  double gain = 0;
};

struct Standout {
  std::size_t node = 0;                 ///< a position in Group::nodes
  std::vector<Deviation> deviations{};  ///< the worst first
  std::vector<Difference> differences{};
};

/// Nodes of like hardware.
struct Group {
  std::string hardware;
  std::vector<Node> nodes{};
  std::vector<Distribution> distributions{};
  std::vector<Standout> standouts{};  ///< failed, then from the slowest to the fastest
  std::string typical_file{};         ///< of the healthy node nearest to all medians; may be empty

  bool is_judged() const { return std::ssize(nodes) >= least_nodes; }
  /// False also if some of its figures are invalid, or of a share that too few others had.
  bool is_judged(const Node& node) const;
  /// It failed or lags, and does not merely lead.
  bool is_bad(const Standout& standout) const;
};

/// A file that is in no group.
struct LeftOut {
  std::string file;
  std::string kind;  ///< "partial", "unreadable", "invalid" or "empty"
  std::string reason;
  std::string host{};
  bool failed = false;
};

/// All of its text is untrusted.
struct Fleet {
  std::size_t files = 0;
  std::vector<HeadlineKind> kinds{};
  std::vector<Group> groups{};  ///< the largest first
  std::vector<LeftOut> left_out{};
  std::vector<std::string> notes{};
  std::vector<std::string> bad_hosts{};  ///< sorted, each once
};

/// Throws UsageError only if no file can be read at all.
Fleet survey(const std::vector<std::filesystem::path>& files, double threshold,
             const Loader& loader);

}  // namespace nodebench::fleet
