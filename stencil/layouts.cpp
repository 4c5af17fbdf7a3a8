#include "stencil/layouts.hpp"

#include <array>
#include <string>
#include <vector>

#include "common/flags.hpp"
#include "stencil/cpu/cpu_solver.hpp"
#include "stencil/gpu/footprint.hpp"
#include "stencil/gpu/gpu_solver.hpp"

namespace nodebench::stencil {
namespace {

template <cpu::Order order>
constexpr Layout cpu_layout(std::string_view name, std::string_view gtbench_name) {
  return {name, gtbench_name, cpu::slow_axis(order),
          [](const Job& job, const Rect& columns) { return cpu::footprint(order, job, columns); },
          [](const Job& job) { return cpu::make_solver(order, job); }};
}

constexpr std::array layouts{
    cpu_layout<cpu::Order::ifirst>("ifirst", "cpu_ifirst"),
    cpu_layout<cpu::Order::kfirst>("kfirst", "cpu_kfirst"),
    Layout{"gpu", "gpu", Axis::y, gpu::footprint, gpu::make_solver, true},
};

}  // namespace

std::span<const Layout> all_layouts() { return layouts; }

const Layout* parse_layout(std::string_view name) {
  std::vector<std::pair<std::string, const Layout*>> choices;
  for (const Layout& layout : layouts) {
    choices.emplace_back(layout.name, &layout);
    if (layout.gtbench_name != layout.name) choices.emplace_back(layout.gtbench_name, &layout);
  }
  return one_of(std::move(choices))(name);
}

}  // namespace nodebench::stencil
