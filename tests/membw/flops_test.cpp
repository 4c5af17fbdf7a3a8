#include "membw/flops.hpp"

#include <gtest/gtest.h>

namespace nodebench::membw {
namespace {

void run_and_verify(const Flops& flops, FlopsFunction function) {
  const Topology topology = live_topology();
  const auto workload = make_flops_workload(
      flops, place(topology, current_launch(topology), {.threads = 1}), function);
  workload->run(2);
  workload->verify();
}

TEST(Flops, AreExactOnEveryTargetAcrossBlocks) {
  for (const Isa isa : available_isas()) {
    for (const Type type : {Type::f32, Type::f64}) {
      for (const auto& [fmas, bytes] : {std::pair{1, 9'000'000}, {7, 500'000}, {1024, 20'000}}) {
        EXPECT_NO_THROW(run_and_verify({type, isa, fmas, bytes}, flops_function(type, isa)))
            << to_string(isa) << ' ' << fmas;
      }
    }
  }
}

TEST(Flops, OperationsLeftOutAreNoticed) {
  const FlopsFunction lazy = [](const Arrays& arrays, int fmas, std::int64_t passes) {
    return plain_flops(Type::f64)(arrays, fmas - 1, passes);
  };
  const FlopsFunction idle = [](const Arrays&, int, std::int64_t) { return std::uint64_t{0}; };
  for (const FlopsFunction planted : {lazy, idle}) {
    for (const int passes : {1, 256}) {
      const auto workload = make_flops_workload(
          {}, {.cpus = cpus_at_start().list(), .binder = live_topology().binder}, planted);
      workload->run(passes);
      EXPECT_THROW(workload->verify(), std::runtime_error);
    }
  }
}

}  // namespace
}  // namespace nodebench::membw
