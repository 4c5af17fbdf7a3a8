#pragma once

#include "analysis/fleet/fleet.hpp"

namespace nodebench::fleet {

/// What the hosts of `mpi_bench --matrix` are judged by.
HeadlineKind network_headline();

/// Of the `linked_hosts` of all files.
Group judge_network(const std::vector<Node>& files, double threshold);

/// Sets `linked_hosts` and `slow_links` from context.nodebench, if that has a matrix.
void read_matrix(const Json& ours, Node& file);

}  // namespace nodebench::fleet
