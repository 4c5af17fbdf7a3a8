#include "stencil/scheme.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace nodebench::stencil {
namespace {

Pass stage(double share_of_dt, int in, int base, int out, bool then_diffuse = false) {
  return {Horizontal::advection, true, then_diffuse, share_of_dt, in, base, out};
}

}  // namespace

std::string to_string(Operator op) {
  constexpr std::array names{"step",      "horizontal_diffusion", "vertical_diffusion",
                             "diffusion", "horizontal_advection", "vertical_advection",
                             "advection"};
  return names.at(static_cast<std::size_t>(op));
}

std::vector<Pass> passes_of(Operator op) {
  const Pass diffuse{.horizontal = Horizontal::diffusion, .out = 1};
  // The last stage overwrites its base, which it reads in its own column only.
  switch (op) {
    case Operator::step:
      return {diffuse, stage(1. / 3, 1, 1, 0), stage(1. / 2, 0, 1, 2), stage(1, 2, 1, 1, true)};
    case Operator::advection:
      return {stage(1. / 3, 0, 0, 1), stage(1. / 2, 1, 0, 2), stage(1, 2, 0, 0)};
    case Operator::horizontal_diffusion:
      return {diffuse};
    case Operator::vertical_diffusion:
      return {{.vertical_diffusion = true}};
    case Operator::diffusion:
      return {{.horizontal = Horizontal::diffusion, .vertical_diffusion = true, .out = 1}};
    case Operator::horizontal_advection:
      return {{.horizontal = Horizontal::advection, .out = 1}};
    case Operator::vertical_advection:
      return {{.vertical_advection = true}};
  }
  throw std::logic_error("unknown stencil operator");
}

int copies_of_q(Operator op) { return std::ranges::max(passes_of(op), {}, &Pass::out).out + 1; }

bool uses_winds(Operator op) {
  return std::ranges::any_of(passes_of(op), [](const Pass& pass) {
    return pass.horizontal == Horizontal::advection || pass.vertical_advection;
  });
}

int halo_refreshes(Operator op) {
  return static_cast<int>(std::ranges::count_if(
      passes_of(op), [](const Pass& pass) { return pass.horizontal != Horizontal::none; }));
}

Work work_of(Operator op) {
  Work work;
  const auto add = [&](bool present, Work part) {
    if (!present) return;
    work.values += part.values;
    work.flops += part.flops;
  };
  for (const Pass& pass : passes_of(op)) {
    add(true, {.values = pass.base == pass.in ? 2 : 3});
    add(pass.horizontal == Horizontal::diffusion, {.flops = 22});
    add(pass.horizontal == Horizontal::advection, {.values = 2, .flops = 26});
    add(pass.vertical_advection, {.values = 1, .flops = 24});
    add(pass.vertical_diffusion, {.flops = 12});
  }
  return work;
}

}  // namespace nodebench::stencil
