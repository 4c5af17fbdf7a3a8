#include "results/case_name.hpp"

#include <gtest/gtest.h>

namespace nodebench {
namespace {

TEST(CaseName, IsPrintedFromItsPartsAndParsedBack) {
  const CaseName built("gpu/peer/write", {{"engine", "copy"}, {"bytes", 268435456}});
  EXPECT_EQ(built.text(), "gpu/peer/write/engine:copy/bytes:268435456");
  const CaseName read = CaseName::parse(built.text());
  EXPECT_EQ(read.suite(), "gpu");
  EXPECT_EQ(read.what(), "peer/write");
  EXPECT_EQ(read.keys(), built.keys());
  EXPECT_EQ(read.without({"engine", "bytes:8"}).text(), "gpu/peer/write/bytes:268435456");
}

TEST(CaseName, KeepsTheTextOfOtherPeoplesBenchmarks) {
  for (const std::string text : {"BM_Fill<std::string>/8/threads:2/real_time", "a//b/", ":", ""}) {
    EXPECT_EQ(CaseName::parse(text).text(), text);
    EXPECT_EQ(CaseName::parse(text).with({{"host", "n1"}}).text(), text + "/host:n1");
  }
  EXPECT_EQ(CaseName::parse("BM_Fill<std::string>/8").suite(), "BM_Fill<std::string>");
}

TEST(Selector, MatchesWholePartsOnly) {
  const Selector selects{"mpi/latency", {"bytes:8"}, {"memory"}, {"distance:l3"}};
  for (const char* name : {"mpi/latency/bytes:8", "mpi/latency/bytes:8/distance:l3/memory_of:1"}) {
    EXPECT_TRUE(selects(CaseName::parse(name))) << name;
  }
  for (const char* name :
       {"mpi/latency_max/bytes:8", "mpi/latency/bytes:80", "mpi/latency",
        "mpi/latency/bytes:8/memory:device", "mpi/latency/bytes:8/distance:numa"}) {
    EXPECT_FALSE(selects(CaseName::parse(name))) << name;
  }
}

}  // namespace
}  // namespace nodebench
