#pragma once

#include <string>
#include <vector>

#include "analysis/fleet/fleet.hpp"
#include "common/text.hpp"

namespace nodebench::fleet {

// The wording that the terminal and the report share. All of it is untrusted text.

/// "500 files: 2 kinds of hardware, 3 bad nodes, 1 file left out."
std::string overview(const Fleet& fleet);

/// "497 nodes: AMD EPYC 9654, 2 sockets, ..."
std::string heading(const Group& group);

/// The headlines and parts that some hosts lack.
std::vector<std::string> gaps(const Group& group);

/// What the table of distributions does not tell: a group too small, headlines that hosts lack.
std::vector<std::string> remarks(const Group& group);

/// "failed", "incomplete", "slow" or "fast".
std::string verdict(const Group& group, const Standout& standout);

/// The faults, then the deviations: "memory triad, node 312 GB/s (-15%)".
std::vector<std::string> findings(const Group& group, const Standout& standout);

/// "frequency governor: powersave (3 nodes; usually performance)" for each.
std::vector<std::string> describe(const std::vector<Difference>& differences);

/// "12.5%".
std::string percent(double part);

}  // namespace nodebench::fleet
