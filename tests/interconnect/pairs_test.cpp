// Which ranks and hosts are measured, and which are called slow.

#include <gtest/gtest.h>

#include "interconnect/layout.hpp"
#include "interconnect/links.hpp"
#include "interconnect/schedule.hpp"

namespace nodebench::interconnect {
namespace {

using Pairs = std::vector<Pair>;

/// CPUs 0 and 1 are one core, 0 to 3 one L3, 0 to 7 one NUMA node and 0 to 15 one socket.
Location at(const IdSet& cpus, int host = 0) {
  static const Topology machine = synthetic_topology("pack:2 numa:2 l3:2(size=32MB) core:2 pu:2");
  return locate(host, machine, cpus);
}

TEST(Distance, IsTheNearestThingShared) {
  EXPECT_EQ(distance_between(at({0}), at({2})), Distance::l3);
  EXPECT_EQ(distance_between(at({0}), at({4})), Distance::numa);
  EXPECT_EQ(distance_between(at({0}), at({8})), Distance::socket);
  EXPECT_EQ(distance_between(at({0}), at({16})), Distance::node);
  EXPECT_EQ(distance_between(at({0}), at({0}, 1)), Distance::network);
}

TEST(Distance, IsKnownOnlyIfNoMoveWithinTheMasksChangesIt) {
  EXPECT_EQ(distance_between(at({0, 8}), at({16, 24})), Distance::node);
  EXPECT_EQ(distance_between(at({0, 16}), at({0, 16}, 1)), Distance::network);
  EXPECT_EQ(distance_between(at({0, 8}), at({2})), std::nullopt);
  EXPECT_EQ(distance_between(at({0}), at({1})), std::nullopt);
}

TEST(PickPairs, FindsEachDistanceAmongTenThousandHosts) {
  std::vector<Location> ranks;
  for (int host = 0; host < 10'000; ++host) {
    for (int cpu = 0; cpu < 32; cpu += 2) ranks.push_back(at({cpu}, host));
  }
  EXPECT_EQ(pick_pairs(ranks), (Pairs{{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}}));
}

TEST(PickPairs, FindsAPairThatOnlyTheLastHostHas) {
  std::vector<Location> ranks(10'000);
  for (int host = 0; host < 10'000; ++host) ranks[host] = at({0}, host);
  ranks.push_back(at({4}, 9'999));
  EXPECT_EQ(pick_pairs(ranks), (Pairs{{9'999, 10'000}, {0, 1}}));
}

TEST(PickPairs, StillMeasuresRanksThatRoam) {
  EXPECT_EQ(pick_pairs({at({0, 16}), at({0, 16}, 1), at({0, 16})}), (Pairs{{0, 2}, {0, 1}}));
}

/// The number of links, given that no host is in a stage twice and no link occurs twice.
std::size_t count_links(const std::vector<Stage>& stages, std::size_t hosts) {
  std::vector<bool> linked(hosts * hosts);
  std::size_t links = 0;
  for (const Stage& stage : stages) {
    std::vector<bool> busy(hosts);
    for (const auto [a, b] : stage) {
      if (a >= b || busy.at(a) || busy.at(b) || linked[a * hosts + b]) return 0;
      busy[a] = busy[b] = linked[a * hosts + b] = true;
      ++links;
    }
  }
  return links;
}

TEST(Schedule, HasEveryPairOnceInAsManyStagesAsHosts) {
  for (const int hosts : {2, 3, 4, 5, 6, 17, 63, 64, 10'000}) {
    const std::vector<Stage> stages = schedule_pairs(hosts, hosts, 1);
    EXPECT_EQ(stages.size(), hosts - 1 + hosts % 2);
    EXPECT_EQ(count_links(stages, hosts), hosts * (hosts - 1) / 2) << hosts;
  }
}

TEST(Schedule, SamplesEveryHostEquallyAndByTheSeedAlone) {
  const std::vector<Stage> stages = schedule_pairs(10'000, 63, 7);
  EXPECT_EQ(count_links(stages, 10'000), 63 * 5'000);
  EXPECT_TRUE(stages == schedule_pairs(10'000, 63, 7));
  EXPECT_FALSE(stages == schedule_pairs(10'000, 63, 8));
}

/// Judges the links of the default schedule, which take 1 s, or 2 s where `slow` says so.
template <class Predicate>
Verdict judge(int hosts, Predicate slow) {
  std::vector<Link> links;
  for (const Stage& stage : schedule_pairs(hosts, 63, 1)) {
    for (const Pair pair : stage) links.push_back({pair, slow(pair) ? 2.0 : 1.0});
  }
  return judge_links(links, 1.5);
}

TEST(Links, BlameAHostWhoseLinksAreAllSlow) {
  for (const int hosts : {3, 4, 5, 10'000}) {
    const Verdict verdict = judge(hosts, [](Pair p) { return p.first == 2 || p.second == 2; });
    EXPECT_EQ(verdict.slow_hosts, IdList{2}) << hosts;
    EXPECT_TRUE(verdict.slow_links.empty());
    EXPECT_EQ(verdict.usual_seconds, 1);
  }
}

TEST(Links, BlameNoHostForOneLink) {
  const Verdict verdict = judge(4, [](Pair p) { return p == Pair{1, 3}; });
  EXPECT_TRUE(verdict.slow_hosts.empty());
  ASSERT_EQ(verdict.slow_links.size(), 1U);
  EXPECT_EQ(verdict.slow_links[0].hosts, (Pair{1, 3}));
}

TEST(Links, BlameNothingWhereAllAreAlike) {
  const Verdict verdict = judge(8, [](Pair) { return true; });
  EXPECT_TRUE(verdict.slow_hosts.empty() && verdict.slow_links.empty());
}

TEST(Layout, ShowsUnevenRanks) {
  std::vector<RankPlace> ranks(15, {"a", {0}});
  EXPECT_FALSE(warn_of_uneven_ranks(group_by_host(ranks)));
  ranks.insert(ranks.begin() + 3, {"b", {0}});
  const std::string message = warn_of_uneven_ranks(group_by_host(ranks)).value().message;
  EXPECT_NE(message.find("15 on a, 1 on b"), std::string::npos) << message;
}

TEST(Layout, AHostSpeaksThroughItsFirstRankNearestToTheFabric) {
  const Layout layout{.hosts = {{"a", {0, 1, 2}}, {"b", {3, 4}}},
                      .adapter_distances = {32, 0, 0, 0, 0}};
  EXPECT_EQ(layout.speaker_of(layout.hosts[0]), 1);
  EXPECT_EQ(layout.speaker_of(layout.hosts[1]), 3);
}

}  // namespace
}  // namespace nodebench::interconnect
