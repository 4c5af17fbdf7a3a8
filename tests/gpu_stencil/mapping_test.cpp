#include "stencil/gpu/mapping.hpp"

#include <gmock/gmock.h>

#include "common/error.hpp"

namespace nodebench::stencil::gpu {
namespace {

using testing::ElementsAre;

TEST(GpuMapping, ReadsOneGpuForEachRank) {
  EXPECT_THAT(parse_device_mapping("3:0:0:12"), ElementsAre(3, 0, 0, 12));
  for (const char* wrong : {"", ":", "0:", "0::1", "0,1", "-1", "a", "99999999999"}) {
    EXPECT_THROW(parse_device_mapping(wrong), UsageError) << wrong;
  }
}

TEST(GpuMapping, GivesEachRankAGpuOfItsSocket) {
  const Choices first{{"c", "d"}, {"a", "b", "c", "d"}};
  const Choices second{{"a", "b"}, first.all};
  EXPECT_THAT(assign_gpus({first}), ElementsAre("c"));
  EXPECT_THAT(assign_gpus({first, second, first, second}), ElementsAre("c", "a", "d", "b"));
}

TEST(GpuMapping, PrefersAFarGpuToSharingButTakesNoOtherRanksNearest) {
  const Choices near_a{{"a"}, {"a", "b", "c"}};
  const Choices near_b{{"b"}, near_a.all};
  EXPECT_THAT(assign_gpus({near_a, near_a, near_b}), ElementsAre("a", "c", "b"));
}

TEST(GpuMapping, SharesEvenlyAndWithinTheSocket) {
  const Choices near_a{{"a"}, {"a", "b"}};
  const Choices near_b{{"b"}, near_a.all};
  EXPECT_THAT(assign_gpus({near_a, near_a, near_b, near_b}), ElementsAre("a", "a", "b", "b"));
}

TEST(GpuMapping, KeepsToWhatTheLauncherLeftVisible) {
  const Choices only_a{{"a"}, {"a"}};
  const Choices only_b{{"b"}, {"b"}};
  EXPECT_THAT(assign_gpus({only_b, only_b, only_b, only_a}), ElementsAre("b", "b", "b", "a"));
}

}  // namespace
}  // namespace nodebench::stencil::gpu
