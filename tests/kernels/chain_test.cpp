#include "kernels/chain.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <stdexcept>
#include <vector>

namespace nodebench::kernels {
namespace {

using Offsets = std::vector<std::ptrdiff_t>;

/// Where one cycle goes, in bytes from the start of the memory.
Offsets cycle_of(const ChainShape& shape) {
  std::vector<void*> memory(shape.bytes() / sizeof(void*));
  Chain chain(static_cast<void*>(memory.data()), shape);
  const void* const start = chain.position();
  Offsets offsets;
  for (std::size_t i = 0; i < shape.lines; ++i) {
    offsets.push_back(static_cast<const char*>(chain.position()) -
                      reinterpret_cast<const char*>(memory.data()));
    chain.follow(1);
    chain.verify();
  }
  EXPECT_EQ(chain.position(), start);
  EXPECT_EQ(std::set(offsets.begin(), offsets.end()).size(), shape.lines);
  return offsets;
}

TEST(Chain, VisitsEveryLineOnceWithNoCommonStride) {
  for (const std::size_t lines : {1, 2, 7, 4099}) {
    const Offsets offsets = cycle_of({.lines = lines, .line_bytes = 128});
    std::map<std::ptrdiff_t, int> strides;
    for (std::size_t i = 1; i < lines; ++i) ASSERT_LT(++strides[offsets[i] - offsets[i - 1]], 16);
  }
}

TEST(Chain, StaysInAWindowAndLeavesALinesNeighboursForLater) {
  const Offsets offsets = cycle_of({.lines = 4096, .line_bytes = 64, .window = 1024});
  std::set<std::ptrdiff_t> blocks;
  for (std::size_t i = 0; i < 1024; ++i) {
    ASSERT_EQ(offsets[i] / 65536, i / 256);
    blocks.insert(offsets[i] / 256);
  }
  EXPECT_EQ(blocks.size(), 1024U);
}

TEST(Chain, TakesOneLineOfEachPageInEveryCacheSet) {
  std::set<std::ptrdiff_t> pages;
  std::set<std::ptrdiff_t> sets;
  for (const auto offset : cycle_of({.lines = 128, .line_bytes = 64, .spacing = 4096})) {
    pages.insert(offset / 4096);
    sets.insert(offset % 4096 / 64);
  }
  EXPECT_EQ(pages.size(), 128U);
  EXPECT_EQ(sets.size(), 64U);
}

TEST(Chain, ADamagedLinkIsNoticed) {
  const ChainShape shape{.lines = 4096, .line_bytes = 64};
  std::vector<void*> memory(shape.bytes() / sizeof(void*));
  Chain chain(static_cast<void*>(memory.data()), shape);
  memory[0] = memory[64 / sizeof(void*)];
  chain.follow(shape.lines);
  EXPECT_THROW(chain.verify(), std::runtime_error);
}

}  // namespace
}  // namespace nodebench::kernels
