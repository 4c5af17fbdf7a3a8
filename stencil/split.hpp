#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stencil/grid.hpp"

// How the columns are divided between ranks, and a rank's between its threads. All of it is pure.

namespace nodebench::stencil {

/// Piece `index` of `pieces`, cut at multiples of `grain` from the start.
Range piece_of(Range range, int index, int pieces, int grain = 1);

/// A periodic grid of ranks. Rank r is at (r / py, r % py), as MPI_Cart_create would put it.
struct RankGrid {
  int px = 1;
  int py = 1;

  std::int64_t size() const { return std::int64_t{px} * py; }
  bool operator==(const RankGrid&) const = default;
};

/// Whether every rank would be at least as wide as the halo.
bool can_split(const Extent& extent, RankGrid ranks);

/// The grid with the shortest cuts, if any can split `extent`. `slow` is the horizontal axis with
/// the longer stride in memory, across which a cut is cheaper.
std::optional<RankGrid> choose_rank_grid(const Extent& extent, int ranks, Axis slow);

RankGrid squarest_rank_grid(int ranks);

/// One rank's share of the domain.
struct Part {
  Rect columns{};  ///< in global indices
  /// Empty where the axis is not cut, so that the halo is the rank's own opposite edge.
  PerSide<std::optional<int>> neighbours{};
};

Part part_of(const Extent& extent, RankGrid ranks, int rank);

/// One tile for each thread, covering `columns`; threads that would not help get an empty one.
/// Across the fast axis, cuts fall on multiples of `grain` and are made only as far as balance
/// needs them, because threads side by side share pages.
std::vector<Rect> split_for_threads(const Rect& columns, int threads, Axis slow, int grain);

/// How much larger than the mean the largest tile is: 0 for a perfect split.
double imbalance(const std::vector<Rect>& tiles);

}  // namespace nodebench::stencil
