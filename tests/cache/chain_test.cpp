#include "cache/chain.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <vector>

namespace nodebench::cache {
namespace {

constexpr std::size_t lines = 4096;
constexpr std::size_t line_bytes = 128;

class ChainTest : public testing::Test {
 protected:
  std::vector<void*> memory = std::vector<void*>(lines * line_bytes / sizeof(void*));
  Chain chain{memory.data(), lines, line_bytes};
};

TEST_F(ChainTest, VisitsEveryLineOnceWithNoCommonStride) {
  const void* const start = chain.position();
  std::set<const void*> visited;
  std::map<std::ptrdiff_t, int> strides;
  for (std::size_t i = 0; i < lines; ++i) {
    const auto* from = static_cast<const char*>(chain.position());
    chain.follow(1);
    visited.insert(from);
    ASSERT_LT(++strides[static_cast<const char*>(chain.position()) - from], 16);
    ASSERT_TRUE(chain.is_on_course());
  }
  EXPECT_EQ(visited.size(), lines);
  EXPECT_EQ(chain.position(), start);
}

TEST_F(ChainTest, ADamagedLinkLeadsOffCourse) {
  memory[0] = memory[line_bytes / sizeof(void*)];
  chain.follow(lines);
  EXPECT_FALSE(chain.is_on_course());
}

}  // namespace
}  // namespace nodebench::cache
