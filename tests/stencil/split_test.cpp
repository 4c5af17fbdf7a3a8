#include "stencil/split.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace nodebench::stencil {
namespace {

int between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

bool cover_exactly(const std::vector<Rect>& tiles, const Rect& whole) {
  std::int64_t columns = 0;
  for (auto tile = tiles.begin(); tile != tiles.end(); ++tile) {
    columns += tile->columns();
    if (overlap(*tile, whole).columns() != tile->columns()) return false;
    const auto meets = [&](const Rect& earlier) { return !overlap(earlier, *tile).empty(); };
    if (std::any_of(tiles.begin(), tile, meets)) return false;
  }
  return columns == whole.columns();
}

TEST(ThreadSplit, CoversTheColumnsOnceAndCutsOnTheGrain) {
  EXPECT_TRUE(rc::check([] {
    const int i = between(0, 50);
    const int j = between(0, 50);
    const Rect whole{{i, i + between(3, 700)}, {j, j + between(3, 700)}};
    const int threads = between(1, 300);
    const Axis slow = *rc::gen::element(Axis::x, Axis::y);
    const int grain = *rc::gen::element(8, 16);
    const std::vector<Rect> tiles = split_for_threads(whole, threads, slow, grain);
    RC_ASSERT(std::ssize(tiles) == threads);
    RC_ASSERT(cover_exactly(tiles, whole));
    for (const Rect& tile : tiles) {
      const int offset = tile.along(other(slow)).begin - whole.along(other(slow)).begin;
      RC_ASSERT(tile.empty() || offset % grain == 0);
    }
  }));
}

TEST(ThreadSplit, IsBalancedOnLargeNodes) {
  for (const int threads : {72, 128, 288}) {
    for (const int n : {64, 128, 192, 256, 512, 1024, 2048, 8192}) {
      for (const Axis slow : {Axis::x, Axis::y}) {
        EXPECT_LE(imbalance(split_for_threads({{0, n}, {0, n}}, threads, slow, 16)), 0.13)
            << n << "^2 on " << threads;
      }
    }
  }
}

TEST(ThreadSplit, CutsBothWaysWhenThereAreMoreThreadsThanRows) {
  const std::vector<Rect> tiles = split_for_threads({{0, 64}, {0, 64}}, 128, Axis::y, 16);
  EXPECT_TRUE(std::ranges::all_of(tiles, [](const Rect& tile) { return tile.columns() == 32; }));
}

TEST(ThreadSplit, KeepsWholeRowsWhenThatIsBalanced) {
  for (const Rect& tile : split_for_threads({{0, 8192}, {0, 8192}}, 288, Axis::y, 16)) {
    EXPECT_EQ(tile.i.size(), 8192);
  }
}

TEST(ThreadSplit, CountsIdleThreadsAsImbalance) {
  EXPECT_DOUBLE_EQ(imbalance(split_for_threads({{0, 3}, {0, 3}}, 6, Axis::y, 16)), 1);
}

TEST(RankSplit, CoversTheDomainWithMatchingNeighbours) {
  EXPECT_TRUE(rc::check([] {
    const RankGrid grid{between(1, 7), between(1, 7)};
    const Extent extent{between(3 * grid.px, 99), between(3 * grid.py, 99), 3};
    std::vector<Rect> parts;
    for (int rank = 0; rank < grid.size(); ++rank) {
      const Part part = part_of(extent, grid, rank);
      parts.push_back(part.columns);
      RC_ASSERT(std::min(part.columns.i.size(), part.columns.j.size()) >= halo);
      for (const Side side : all_sides) {
        const Part next = part_of(extent, grid, part.neighbours[side].value_or(rank));
        const Rect wanted = halo_of(part.columns, side);
        const Rect sent = edge_of(next.columns, opposite(side));
        RC_ASSERT(wrap(wanted.i.begin, extent.nx) == sent.i.begin);
        RC_ASSERT(wrap(wanted.j.begin, extent.ny) == sent.j.begin);
        RC_ASSERT(wanted.columns() == sent.columns());
      }
    }
    RC_ASSERT(cover_exactly(parts, all_columns(extent)));
  }));
}

TEST(RankSplit, PrefersShortCutsAcrossTheSlowAxis) {
  EXPECT_EQ(choose_rank_grid({192, 192, 64}, 2, Axis::y), (RankGrid{1, 2}));
  EXPECT_EQ(choose_rank_grid({192, 192, 64}, 2, Axis::x), (RankGrid{2, 1}));
  EXPECT_EQ(choose_rank_grid({1024, 1024, 64}, 72, Axis::y), (RankGrid{6, 12}));
  EXPECT_EQ(choose_rank_grid({100, 5, 64}, 6, Axis::y), (RankGrid{6, 1}));
  EXPECT_EQ(choose_rank_grid({8, 8, 64}, 3, Axis::y), std::nullopt);
  EXPECT_EQ(squarest_rank_grid(12), (RankGrid{3, 4}));
}

}  // namespace
}  // namespace nodebench::stencil
