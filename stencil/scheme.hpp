#pragma once

#include <string>
#include <vector>

// What one time step consists of, for every layout. reference.cpp states the formulas.

namespace nodebench::stencil {

/// The whole step, or a part of it taken as a step of its own.
enum class Operator {
  step,
  horizontal_diffusion,
  vertical_diffusion,
  diffusion,
  horizontal_advection,
  vertical_advection,
  advection,  ///< the three Runge-Kutta stages
};

/// "horizontal_diffusion".
std::string to_string(Operator op);

enum class Horizontal { none, diffusion, advection };

/// One trip through the fields, between two halo refreshes:
///
///     out = base + horizontal change of in + vertical advection's change of in
///
/// and then vertical diffusion of `out`. The numbers name copies of q. Without a horizontal part
/// all three are the same, and no halo is read.
struct Pass {
  Horizontal horizontal = Horizontal::none;
  bool vertical_advection = false;
  bool vertical_diffusion = false;
  double share_of_dt = 1;
  int in = 0;
  int base = 0;
  int out = 0;
};

/// A step finds q in copy 0. Afterwards, the last pass's `out` and copy 0 change places.
std::vector<Pass> passes_of(Operator op);

int copies_of_q(Operator op);
bool uses_winds(Operator op);
int halo_refreshes(Operator op);

/// The model behind the rates, for one point and one step.
struct Work {
  int values =
      0;          ///< each field once for every pass that reads it, and once for one that writes it
  int flops = 0;  ///< additions, multiplications and divisions, with nothing computed twice
};

Work work_of(Operator op);

}  // namespace nodebench::stencil
