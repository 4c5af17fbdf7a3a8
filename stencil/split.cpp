#include "stencil/split.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace nodebench::stencil {
namespace {

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

}  // namespace

Range piece_of(Range range, int index, int pieces, int grain) {
  const std::int64_t grains = divide_up(range.size(), grain);
  const auto cut = [&](int n) {
    return std::min(range.begin + static_cast<int>(grains * n / pieces) * grain, range.end);
  };
  return {cut(index), cut(index + 1)};
}

bool can_split(const Extent& extent, RankGrid ranks) {
  return extent.nx / ranks.px >= halo && extent.ny / ranks.py >= halo;
}

std::optional<RankGrid> choose_rank_grid(const Extent& extent, int ranks, Axis slow) {
  // A face across the fast axis is gathered from many short runs.
  const double x_weight = slow == Axis::x ? 1 : 2;
  const double y_weight = slow == Axis::y ? 1 : 2;
  std::optional<RankGrid> best;
  double least = std::numeric_limits<double>::infinity();
  for (int px = 1; px <= ranks; ++px) {
    const RankGrid grid{px, ranks / px};
    if (grid.size() != ranks || !can_split(extent, grid)) continue;
    const double cost = x_weight * extent.ny / grid.py + y_weight * extent.nx / grid.px;
    if (cost < least) {
      least = cost;
      best = grid;
    }
  }
  return best;
}

RankGrid squarest_rank_grid(int ranks) {
  RankGrid grid{1, ranks};
  for (int px = 2; px * px <= ranks; ++px) {
    if (ranks % px == 0) grid = {px, ranks / px};
  }
  return grid;
}

Part part_of(const Extent& extent, RankGrid ranks, int rank) {
  const int x = rank / ranks.py;
  const int y = rank % ranks.py;
  Part part{{piece_of({0, extent.nx}, x, ranks.px), piece_of({0, extent.ny}, y, ranks.py)}};
  for (const Side side : all_sides) {
    const int step = is_low(side) ? -1 : 1;
    const int neighbour = axis_of(side) == Axis::x ? wrap(x + step, ranks.px) * ranks.py + y
                                                   : x * ranks.py + wrap(y + step, ranks.py);
    if (neighbour != rank) part.neighbours[side] = neighbour;
  }
  return part;
}

std::vector<Rect> split_for_threads(const Rect& columns, int threads, Axis slow, int grain) {
  const Axis fast = other(slow);
  const int rows = columns.along(slow).size();
  const int grains = divide_up(columns.along(fast).size(), grain);
  const auto bands = [&](int across) { return std::min(threads / across, rows); };
  const auto largest_tile = [&](int across) {
    return static_cast<double>(divide_up(grains, across)) * divide_up(rows, bands(across));
  };

  double smallest = largest_tile(1);
  for (int n = 2; n <= std::min(threads, grains); ++n) {
    smallest = std::min(smallest, largest_tile(n));
  }
  int across = 1;
  while (largest_tile(across) > 1.05 * smallest) ++across;

  // Idle threads are spread among the busy ones, so that every NUMA node keeps its share.
  std::vector<Rect> tiles(threads);
  const int busy = across * bands(across);
  for (int n = 0; n < busy; ++n) {
    Rect& tile = tiles[std::int64_t{n} * threads / busy];
    tile.along(fast) = piece_of(columns.along(fast), n % across, across, grain);
    tile.along(slow) = piece_of(columns.along(slow), n / across, bands(across));
  }
  return tiles;
}

double imbalance(const std::vector<Rect>& tiles) {
  double largest = 0;
  double total = 0;
  for (const Rect& tile : tiles) {
    largest = std::max(largest, static_cast<double>(tile.columns()));
    total += static_cast<double>(tile.columns());
  }
  return largest * static_cast<double>(tiles.size()) / total - 1;
}

}  // namespace nodebench::stencil
