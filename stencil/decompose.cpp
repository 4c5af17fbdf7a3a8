#include "stencil/decompose.hpp"

#include <fmt/format.h>

#include "common/error.hpp"

namespace nodebench::stencil {

Decomposition decompose(const Options& options, const Extent& size, int ranks, Axis slow) {
  const std::optional<RankGrid>& asked = options.cart_dims;
  if (asked && asked->size() != ranks) {
    throw UsageError(fmt::format(
        "--cart-dims {} {} needs {} ranks, but this run has {}: start that many, or leave the flag "
        "out",
        asked->px, asked->py, asked->size(), ranks));
  }
  if (options.weak_scaling) {
    // The same for every layout, so that they all solve one domain.
    const RankGrid grid = asked.value_or(squarest_rank_grid(ranks));
    return {scaled(size, grid.px, grid.py), grid};
  }
  const std::optional<RankGrid> grid = asked ? asked : choose_rank_grid(size, ranks, slow);
  if (grid && can_split(size, *grid)) return {size, *grid};
  return {size, grid.value_or(squarest_rank_grid(ranks)),
          fmt::format("{} cannot be split between {} ranks, each of which needs at least {} x {} "
                      "columns: use a larger grid or {}",
                      to_string(size),
                      asked ? fmt::format("{} x {}", asked->px, asked->py) : std::to_string(ranks),
                      halo, halo, asked ? "other --cart-dims" : "another number of ranks")};
}

}  // namespace nodebench::stencil
