#include "harness/measure.hpp"

#include <cstring>

#include "common/units.hpp"
#include "harness/inspect.hpp"
#include "tests/support.hpp"

namespace nodebench {
namespace {

using testing::Contains;
using testing::Field;

/// Claims a millisecond for each iteration, and throws at a chosen call.
class Scripted : public Workload {
 public:
  explicit Scripted(int failing_call) : calls_left_(failing_call) {}
  double run(std::int64_t iterations) override {
    count_call();
    return 1e-3 * static_cast<double>(iterations);
  }
  Findings verify() override {
    count_call();
    return {.counters = {{"checked", 1}}};
  }

 private:
  void count_call() {
    if (--calls_left_ == 0) throw std::runtime_error("planted");
  }
  int calls_left_;
};

Case scripted_case(int failing_call) {
  return {
      .name = CaseName::parse("test/case"), .bytes = 2e6, .dependents = 100, .make_workload = [=] {
        return std::make_unique<Scripted>(failing_call);
      }};
}

TEST(Measure, DerivesRatesFromTheWorkloadsWallTime) {
  World world;
  const std::vector<Row> rows =
      measure(scripted_case(0), {.repetitions = 3, .min_time = 0.5}, world).rows;
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_GE(rows[2].iterations, 500);
  EXPECT_DOUBLE_EQ(rows[2].counters.at("bytes_per_second"), 2e9);
  EXPECT_DOUBLE_EQ(rows[2].counters.at("latency_ns"), 1e4);
  EXPECT_EQ(rows[2].counters.at("checked"), 1);
  EXPECT_FALSE(rows[2].counters.contains("flops_per_second"));
}

TEST(Measure, AFailureInAnyRepetitionOrInVerificationLeavesOneErrorRow) {
  World world;
  for (int call = 1; call <= 4; ++call) {
    Case c = scripted_case(call);
    c.iterations = 7;
    const std::vector<Row> rows = measure(c, {.repetitions = 3, .min_time = 0.5}, world).rows;
    ASSERT_EQ(rows.size(), 1U) << call;
    EXPECT_EQ(rows[0].error, "planted");
    EXPECT_TRUE(rows[0].counters.empty());
  }
}

TEST(Inspect, NoticesPagesOnAnotherNode) {
  const Topology topology = live_topology();
  const Launch launch = current_launch(topology);
  if (!launch.can_bind_memory) GTEST_SKIP() << "the NUMA system calls are denied";
  Placement placement = place(topology, launch, {.threads = 1});
  const Buffer buffer(mib, placement);
  std::memset(buffer.as<char>(), 1, buffer.size());

  placement.memory = {};
  placement.thread_nodes = {999};
  placement.memory_nodes = {999};
  const Findings findings = inspect(Team(placement), {{&buffer, 0}});
  EXPECT_EQ(findings.counters.at("placed_page_share"), 0);
  EXPECT_THAT(findings.warnings, Contains(Field(&Warning::code, "misplaced_pages")));

  placement.memory = {MemoryPolicy::Kind::bind, {999}};
  EXPECT_THROW(inspect(Team(placement), {{&buffer, 0}}), std::runtime_error);
}

}  // namespace
}  // namespace nodebench
