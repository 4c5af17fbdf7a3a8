#include "common/units.hpp"
#include "kernels/stream.hpp"
#include "tests/support.hpp"

namespace nodebench::kernels {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Placement unpinned(int threads) {
  const Topology topology = live_topology();
  return place(topology, current_launch(topology), {.threads = threads, .pin = Pin::none});
}

void run_and_verify(const Stream& stream, const Placement& placement, std::int64_t passes) {
  const auto workload = stream_case({}, stream, placement).make_workload();
  workload->run(passes);
  workload->verify();
}

class EveryKernel : public testing::TestWithParam<Op> {};

TEST_P(EveryKernel, PassesOnEveryTargetWithAnyRemainder) {
  const Placement three = unpinned(3);
  for (const Isa isa : available_isas()) {
    for (const Type type : {Type::f32, Type::f64}) {
      for (const Stores stores : {Stores::regular, Stores::streaming}) {
        for (const std::uint64_t bytes : {3 * kib, 3 * kib + 8, 200 * kib - 8}) {
          EXPECT_NO_THROW(run_and_verify({GetParam(), type, stores, isa, bytes}, three, 3))
              << to_string(isa) << ", " << bytes << " bytes";
        }
      }
    }
  }
}

TEST(Read, PassesInFourStreamsOnEveryTarget) {
  for (const Isa isa : available_isas()) {
    const Stream stream{Op::read, Type::f64, Stores::regular, isa, 3 * mib - 8};
    EXPECT_NO_THROW(run_and_verify(stream, unpinned(1), 3)) << to_string(isa);
  }
}

TEST_P(EveryKernel, PassesWhateverTheIterationCount) {
  const Stream stream{GetParam(), Type::f32, Stores::regular, available_isas().front(), kib};
  for (const std::int64_t passes : {1, 2, 723, 100'000}) {
    EXPECT_NO_THROW(run_and_verify(stream, unpinned(1), passes)) << passes;
  }
}

template <Op Operation>
struct Damaged {
  static std::uint64_t run(const Arrays& arrays, std::int64_t passes) {
    // A reduction has no output array, so its input is damaged.
    auto* input = const_cast<float*>(static_cast<const float*>(arrays.b));
    if (!arrays.a) input[arrays.elements / 2] += 1;
    const std::uint64_t sum = plain_kernel(Operation, Type::f32)(arrays, passes);
    if (arrays.a) static_cast<float*>(arrays.a)[arrays.elements - 1] += 1;
    return sum;
  }
};

template <Op Operation>
struct Lazy {
  static std::uint64_t run(const Arrays& arrays, std::int64_t /*passes*/) {
    return plain_kernel(Operation, Type::f32)(arrays, 1);
  }
};

template <Op Operation>
struct Partial {
  static std::uint64_t run(const Arrays& arrays, std::int64_t passes) {
    Arrays most = arrays;
    most.elements -= 8;
    return plain_kernel(Operation, Type::f32)(most, passes);
  }
};

void expect_caught(Op op, KernelFunction function, int passes = 2) {
  const auto workload = make_stream_workload({.op = op, .type = Type::f32, .array_bytes = mib},
                                             unpinned(2), function);
  workload->run(passes);
  EXPECT_THAT([&] { workload->verify(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("wrong result")));
}

TEST_P(EveryKernel, FailsOnOneWrongElement) {
  expect_caught(GetParam(), instantiate<Damaged>(GetParam()));
}

TEST_P(EveryKernel, FailsIfItDoesNothingWritesZerosOrSkipsAPart) {
  const KernelFunction idle = [](const Arrays&, std::int64_t) { return std::uint64_t{0}; };
  const KernelFunction zeros = [](const Arrays& arrays, std::int64_t) {
    if (arrays.a) std::fill_n(static_cast<float*>(arrays.a), arrays.elements, 0);
    return std::uint64_t{0};
  };
  for (const KernelFunction planted : {idle, zeros, instantiate<Partial>(GetParam())}) {
    for (const int passes : {1, 256}) expect_caught(GetParam(), planted, passes);
  }
}

TEST(Verification, NoticesPassesThatWereLeftOut) {
  for (const Op op : {Op::scale, Op::triad, Op::write, Op::read, Op::dot}) {
    expect_caught(op, instantiate<Lazy>(op));
  }
}

TEST(Verification, IsExactForAFloatDotOverTwoToThe26Elements) {
  const Stream stream{Op::dot, Type::f32, Stores::regular, available_isas().front(), 256 * mib};
  EXPECT_NO_THROW(run_and_verify(stream, unpinned(1), 1));
}

TEST(Kernels, AreThoseOfStream) {
  const auto result = [](Op op) { return result_of(op, 5.0, 7.0, 3.0); };
  EXPECT_EQ(result(Op::copy), 5);
  EXPECT_EQ(result(Op::scale), 15);
  EXPECT_EQ(result(Op::add), 12);
  EXPECT_EQ(result(Op::triad), 26);
  for (const OpTraits& kernel : ops) EXPECT_EQ(traits_of(kernel.op).name, kernel.name);
}

std::vector<Op> all_ops() {
  std::vector<Op> all;
  all.reserve(ops.size());
  for (const OpTraits& kernel : ops) all.push_back(kernel.op);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Table, EveryKernel, testing::ValuesIn(all_ops()),
                         [](const auto& test) { return std::string(traits_of(test.param).name); });

}  // namespace
}  // namespace nodebench::kernels
