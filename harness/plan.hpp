#pragma once

#include <string>
#include <vector>

#include "harness/options.hpp"
#include "harness/suite.hpp"

namespace nodebench {

/// Keeps the cases that match the filter, skips those of --skip and those that need too much memory
/// on any rank, and adds the warnings that concern the rest. Collective. Throws UsageError if
/// nothing matches.
void settle_plan(Plan& plan, const Setup& setup, const Options& options);

/// What --plan prints. `gpus` is context.nodebench.gpu, or null.
std::string format_plan(const std::vector<Case>& cases, const Json& gpus,
                        const BenchmarkOptions& options);

}  // namespace nodebench
