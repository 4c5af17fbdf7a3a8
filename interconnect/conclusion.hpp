#pragma once

#include <string>
#include <vector>

#include "harness/suite.hpp"
#include "interconnect/trial.hpp"

namespace nodebench::interconnect {

// `context` is context.nodebench; all of these write or read its `mpi`.

/// The library, and the map of ranks to hosts and CPUs.
void describe(const Bench& bench, Json& context);

/// A line about what `describe` wrote.
std::string format_provenance(const Json& context);

/// The model of each curve, and warnings if the latencies suggest TCP within a host, or other load.
Conclusion conclude_curves(const Bench& bench, const std::vector<Figure>& figures, Json& context);

}  // namespace nodebench::interconnect
