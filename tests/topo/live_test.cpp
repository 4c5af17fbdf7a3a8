// Teams and buffers, on the machine that runs the tests.

#include <sched.h>

#include <cstring>
#include <thread>

#include "common/units.hpp"
#include "tests/support.hpp"
#include "topo/buffer.hpp"
#include "topo/pages.hpp"
#include "topo/team.hpp"

namespace nodebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Live : public testing::Test {
 protected:
  Placement placed(const PlacementOptions& options) { return place(topology, launch, options); }

  Topology topology = live_topology();
  Launch launch = current_launch(topology);
};

TEST_F(Live, ThreadsRunWhereTheyArePlacedAndTheCallerIsReleased) {
  const IdSet before = topology.binder.thread_cpus();
  {
    Team team(placed({}));
    IdList seen(team.size());
    team.run([&](int thread) { seen[thread] = sched_getcpu(); });
    EXPECT_EQ(seen, team.placement().cpus);
    EXPECT_THAT(team.seen_cpus().back(), ElementsAre(seen.back()));
  }
  EXPECT_EQ(topology.binder.thread_cpus(), before);
}

TEST_F(Live, AThreadThatIsMovedFailsTheRun) {
  if (launch.cpus.size() < 2) GTEST_SKIP() << "needs two CPUs";
  Team team(placed({.cpus = IdSet{launch.cpus.front()}}));
  const auto move = [&](int /*thread*/) {
    ASSERT_EQ(topology.binder.bind_thread({launch.cpus.list()[1]}), 0);
  };
  EXPECT_THAT([&] { team.run(move); }, ThrowsMessage<std::runtime_error>(HasSubstr("but ran on")));
}

TEST(Team, RefusesTheTopologyOfAnotherMachine) {
  const Topology other = synthetic_topology("core:2 pu:1");
  EXPECT_THROW(Team{place(other, unrestricted_launch(other), {})}, std::logic_error);
}

TEST_F(Live, AnExceptionLeavesTheRegionSafely) {
  Team team(placed({.threads = 3, .pin = Pin::none}));
  const auto fail = [](int thread) {
    if (thread == 2) throw std::out_of_range("from a thread");
  };
  EXPECT_THROW(team.run(fail), std::out_of_range);
}

TEST_F(Live, PagesAreFoundOnlyOnceWritten) {
  if (!launch.can_bind_memory) GTEST_SKIP() << "the NUMA system calls are denied";
  const int node = placed({.threads = 1}).memory_nodes.front();
  const Buffer buffer(8 * mib, placed({.memory = MemoryPolicy{MemoryPolicy::Kind::bind, {node}},
                                       .pages = Pages::small}));
  EXPECT_TRUE(node_shares(buffer).empty());
  std::memset(buffer.as<char>(), 1, buffer.size());
  EXPECT_THAT(node_shares(buffer), ElementsAre(std::pair(node, 1.0)));
}

TEST_F(Live, HugePagesAreCountedForEachBufferApart) {
  if (topology.huge_page_bytes != 2 * mib) GTEST_SKIP() << "needs huge pages of 2 MiB";
  const Buffer huge(16 * mib, placed({}));
  const Buffer small(16 * mib, placed({.pages = Pages::small}));
  for (const Buffer* buffer : {&huge, &small}) std::memset(buffer->as<char>(), 1, buffer->size());
  EXPECT_EQ(huge_page_share({&small}), 0);
  if (huge_page_share({&huge}) == 0) GTEST_SKIP() << "the kernel had no huge page to give";
  EXPECT_DOUBLE_EQ(huge_page_share({&huge, &small}), huge_page_share({&huge}) / 2);
}

TEST(HugePages, Of512MiBAreNotSpentOnSmallSlices) {
  const Placement grace{.huge_page_bytes = 512 * mib};
  EXPECT_EQ(Buffer::slices({mib, mib}, grace).back().pages(), Pages::small);
  EXPECT_EQ(Buffer::slices({2 * gib, 2 * gib}, grace).back().pages(), Pages::huge);
  EXPECT_EQ(Buffer::slices({4 * kib}, grace).back().pages(), Pages::huge);
  EXPECT_EQ(Buffer::slices({kib, kib}, {.huge_page_bytes = 2 * mib}).back().pages(), Pages::huge);
}

TEST(HugePages, AreOfOneSizeAlongACurve) {
  EXPECT_EQ(with_one_page_size({.huge_page_bytes = 512 * mib}).pages, Pages::small);
  EXPECT_EQ(with_one_page_size({.memory_nodes = {0, 1}, .huge_page_bytes = 2 * mib}).pages,
            Pages::huge);
  EXPECT_EQ(with_one_page_size({.pages = Pages::small, .huge_page_bytes = 2 * mib}).pages,
            Pages::small);
}

TEST_F(Live, ABigCoreRepeatsItsShareUntilTheLittleOneIsDone) {
  Placement hybrid = placed({.threads = 2, .pin = Pin::none});
  hybrid.is_hybrid = true;
  std::atomic<int> big_shares = 0;
  const double seconds = Team(hybrid).run_shares(
      [&](int thread) {
        if (thread == 0) ++big_shares;
        while (thread == 1 && big_shares < 100) std::this_thread::yield();
      },
      {1, 1});
  EXPECT_GE(big_shares, 100);
  EXPECT_GT(seconds, 0);
}

TEST_F(Live, NoThreadPassesTheBarrierEarly) {
  Team team(placed({.threads = 3, .pin = Pin::none}));
  std::atomic<int> arrived = 0;
  team.run([&](int /*thread*/) {
    for (int round = 1; round <= 50; ++round) {
      ++arrived;
      team.barrier();
      EXPECT_EQ(arrived, 3 * round);
      team.barrier();
    }
  });
}

}  // namespace
}  // namespace nodebench
