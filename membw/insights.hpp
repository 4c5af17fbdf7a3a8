#pragma once

#include "results/insights.hpp"

namespace nodebench::membw {

Insight thread_scaling(const Figures& figures, const Json& machine);
Insight numa_matrix(const Figures& figures, const Json& machine);
Insight slow_domains(const Figures& figures, const Json& machine);

}  // namespace nodebench::membw
