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

}  // namespace
}  // namespace nodebench::stencil::gpu
