#include "harness/assign_gpus.hpp"

#include <gmock/gmock.h>

namespace nodebench {
namespace {

using testing::ElementsAre;

TEST(AssignGpus, GivesEachRankAGpuOfItsSocket) {
  const GpuChoices first{{"c", "d"}, {"a", "b", "c", "d"}};
  const GpuChoices second{{"a", "b"}, first.all};
  EXPECT_THAT(assign_gpus({first}), ElementsAre("c"));
  EXPECT_THAT(assign_gpus({first, second, first, second}), ElementsAre("c", "a", "d", "b"));
}

TEST(AssignGpus, PrefersAFarGpuToSharingButTakesNoOtherRanksNearest) {
  const GpuChoices near_a{{"a"}, {"a", "b", "c"}};
  const GpuChoices near_b{{"b"}, near_a.all};
  EXPECT_THAT(assign_gpus({near_a, near_a, near_b}), ElementsAre("a", "c", "b"));
}

TEST(AssignGpus, SharesEvenlyAndWithinTheSocket) {
  const GpuChoices near_a{{"a"}, {"a", "b"}};
  const GpuChoices near_b{{"b"}, near_a.all};
  EXPECT_THAT(assign_gpus({near_a, near_a, near_b, near_b}), ElementsAre("a", "a", "b", "b"));
}

TEST(AssignGpus, KeepsToWhatTheLauncherLeftVisible) {
  const GpuChoices only_a{{"a"}, {"a"}};
  const GpuChoices only_b{{"b"}, {"b"}};
  EXPECT_THAT(assign_gpus({only_b, only_b, only_b, only_a}), ElementsAre("b", "b", "b", "a"));
}

}  // namespace
}  // namespace nodebench
