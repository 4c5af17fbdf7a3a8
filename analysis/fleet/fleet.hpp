#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/fleet/differences.hpp"
#include "analysis/fleet/distribution.hpp"
#include "analysis/fleet/hosts.hpp"

namespace nodebench::fleet {

/// A figure of one node that lies outside its distribution.
struct Deviation {
  std::size_t distribution = 0;  ///< a position in Group::distributions
  Part part{};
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
  bool is_network = false;            ///< its nodes are the hosts of `mpi_bench --matrix`
  std::string typical_file{};         ///< of the healthy node nearest to all medians; may be empty

  bool is_judged() const { return std::ssize(nodes) >= least_nodes; }
  /// False also if some of its figures are invalid, missing, or of a share that too few others had.
  bool is_judged(const Node& node) const;
  /// It has a fault or lags, and does not merely lead.
  bool is_bad(const Standout& standout) const;
};

/// A file that is in no group.
struct LeftOut {
  std::string file;
  std::string kind;  ///< "partial", "unreadable", "invalid" or "empty"
  std::string reason;
  std::string host{};
  bool failed = false;
  std::int64_t time = 0;
};

/// All of its text is untrusted.
struct Fleet {
  std::size_t files = 0;
  std::size_t earlier_files = 0;  ///< those of them whose host has a newer one
  std::vector<HeadlineKind> kinds{};
  std::vector<Group> groups{};  ///< the largest first
  std::vector<LeftOut> left_out{};
  std::vector<std::string> notes{};
  std::vector<std::string> bad_hosts{};  ///< sorted, each once
};

/// Sets the distributions, the standouts and the typical file of a group that has its nodes.
void judge(Group& group, const std::vector<HeadlineKind>& kinds, double threshold);

/// `contracted` is the hardware that a contract demands. Throws UsageError only if no file can be
/// read at all.
Fleet survey(const std::vector<std::filesystem::path>& files, double threshold,
             const Loader& loader, const Inventory& contracted = {});

}  // namespace nodebench::fleet
