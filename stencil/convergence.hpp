#pragma once

#include <array>
#include <ostream>
#include <span>

#include "harness/suite.hpp"
#include "stencil/options.hpp"

namespace nodebench::stencil {

enum class Refine {
  space,  ///< n^3 points, 100 steps
  time,   ///< 32 x 32 x 1024 points, n steps
};

/// An operator on its own problem until `end_time`, with n and with 2n.
struct Study {
  Operator op;
  Refine refine;
  int order;
  double end_time;
  int n;
};

std::span<const Study> all_studies();

/// The errors with n and with 2n. `job` says where to run; collective.
std::array<double, 2> errors_of(const Study& study, const Layout& layout, const Options& options,
                                Job job);

/// Runs the studies, prints a line for each on rank 0, and says whether every order was right.
bool check_orders(std::span<const Study> studies, const Options& options, const Setup& setup,
                  std::ostream& out);

/// Throws UsageError.
Plan plan_convergence(const Options& options, const Setup& setup);

}  // namespace nodebench::stencil
