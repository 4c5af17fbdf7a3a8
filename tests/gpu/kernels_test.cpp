// gpu_bench's kernels over their launch grids, against scalar loops written here.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <numeric>
#include <set>

#include "gpu/cache_kernels.hpp"
#include "gpu/compute_kernels.hpp"
#include "gpu/region.hpp"
#include "gpu/stream_kernels.hpp"
#include "tests/fake_cuda/gpu_test.hpp"

namespace nodebench::gpu {
namespace {

using GpuKernels = GpuTest;

/// Exactly as large as `values`, so that ASan and compute-sanitizer see any access beyond them.
template <class T>
cuda::Memory upload(const std::vector<T>& values, const cuda::Stream& stream) {
  cuda::Memory memory = cuda::Memory::on_device(0, values.size() * sizeof(T));
  stream.copy(memory.as<void>(), values.data(), memory.size());
  stream.wait();
  return memory;
}

template <class T>
std::vector<T> download(const cuda::Memory& memory, const cuda::Stream& stream) {
  std::vector<T> values(memory.size() / sizeof(T));
  stream.copy(values.data(), memory.as<void>(), memory.size());
  stream.wait();
  return values;
}

template <class T, Op op>
void expect_stream(std::uint64_t packs, unsigned blocks, double (*scalar)(double, double)) {
  SCOPED_TRACE(std::string(traits_of(op).name) + " of " + std::to_string(packs));
  const std::size_t count = packs * 16 / sizeof(T);
  std::vector<T> a(count, -1);
  std::vector<T> b(count);
  std::vector<T> c(count);
  for (std::size_t i = 0; i < count; ++i) {
    b[i] = static_cast<T>(1 + i % 509);
    c[i] = static_cast<T>(1 + i * 7 % 311);
  }
  const Tally tally(0);
  const cuda::Memory on_a = upload(a, tally.stream());
  const cuda::Memory on_b = upload(b, tally.stream());
  const cuda::Memory on_c = upload(c, tally.stream());
  cuda::launch(Streaming<T, op>{{on_a.as<Pack<T>>(), on_b.as<Pack<T>>(), on_c.as<Pack<T>>(), packs,
                                 3, tally.total()}},
               {{blocks}, {stream_threads}}, tally.stream());
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (op == Op::read || op == Op::dot) {
      sum += static_cast<std::uint64_t>(scalar(b[i], c[i]));
    } else {
      a[i] = static_cast<T>(scalar(b[i], c[i]));
    }
  }
  EXPECT_EQ(tally.take(), sum);
  EXPECT_TRUE(download<T>(on_a, tally.stream()) == a);
}

template <class T>
void expect_streams(std::uint64_t packs, unsigned blocks) {
  expect_stream<T, Op::copy>(packs, blocks, [](double b, double) { return b; });
  expect_stream<T, Op::scale>(packs, blocks, [](double b, double) { return 3 * b; });
  expect_stream<T, Op::add>(packs, blocks, [](double b, double c) { return b + c; });
  expect_stream<T, Op::triad>(packs, blocks, [](double b, double c) { return b + 3 * c; });
  expect_stream<T, Op::write>(packs, blocks, [](double, double) { return 3.0; });
  expect_stream<T, Op::read>(packs, blocks, [](double b, double) { return b; });
  expect_stream<T, Op::dot>(packs, blocks, [](double b, double c) { return b * c; });
}

TEST_F(GpuKernels, StreamsMatchScalarLoopsWithTooFewOrTooManyBlocks) {
  for (const std::uint64_t packs : {1, 255, 1024, 1025, 7777}) {
    for (const unsigned blocks : {3, 40}) {
      expect_streams<float>(packs, blocks);
      expect_streams<double>(packs, blocks);
    }
  }
}

// One thread of a grid over 80 GiB, in address space of which it touches a few pages.
TEST(GpuKernelBodies, IndexBeyondFourBillionPacks) {
  constexpr std::uint64_t packs = std::uint64_t{5} << 30;
  constexpr unsigned blocks = packs / stream_threads / stream_unroll;
  void* const space = mmap(nullptr, packs * 16, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED) GTEST_SKIP() << "the kernel grants no 80 GiB of address space";
  auto* const a = static_cast<Pack<double>*>(space);
  Streaming<double, Op::write>{{.a = a, .packs = packs, .scalar = 7}}(
      {{blocks - 1}, {stream_threads - 1}, {blocks}, {stream_threads}});
  EXPECT_EQ(a[packs - 1].lanes[1], 7);
  munmap(space, packs * 16);
}

TEST_F(GpuKernels, OneWrongElementFailsTheChecks) {
  constexpr std::uint64_t count = 5000;
  const Region region({}, count * 8);
  const cuda::Stream stream(0);
  const auto spoil = [&] {
    stream.fill(region.as<char>() + region.size() - 1, 0, 1);
    stream.wait();
  };
  region.write_payload(1);
  region.check_payload(1);
  EXPECT_THROW(region.check_payload(2), std::runtime_error);
  spoil();
  EXPECT_THROW(region.check_payload(1), std::runtime_error);

  region.sum(WriteInput<double>{region.as<double>(), 0}, count);
  const CheckStream<double> is_copy{Op::copy, region.as<double>(), 0};
  EXPECT_EQ(region.sum(is_copy, count), count);
  spoil();
  EXPECT_EQ(region.sum(is_copy, count), count - 1);
}

TEST_F(GpuKernels, RereadSumsEveryWordOnceAPass) {
  constexpr unsigned blocks = 3;
  constexpr unsigned threads = Reread<true>::max_threads;
  const Tally tally(0);
  for (const unsigned rows : {1, 5, 9}) {
    std::vector<std::uint32_t> words(std::size_t{4} * blocks * rows * threads);
    std::iota(words.begin(), words.end(), 1);
    const std::uint32_t sum = std::accumulate(words.begin(), words.end(), 0U);
    const cuda::Memory memory = upload(words, tally.stream());
    const cuda::Grid grid{{blocks}, {threads}};
    cuda::launch(Reread<true>{memory.as<Quad>(), rows, 3, tally.total()}, grid, tally.stream());
    EXPECT_EQ(static_cast<std::uint32_t>(tally.take()), 3 * sum);
    cuda::launch(Reread<false>{memory.as<Quad>(), rows, 11, tally.total()}, grid, tally.stream());
    EXPECT_EQ(static_cast<std::uint32_t>(tally.take()), 11 * sum);
  }
}

TEST_F(GpuKernels, AChainIsOneCycleWithoutAStrideAndTheChaseFollowsIt) {
  const Tally tally(0);
  for (const std::uint64_t count : {1, 2, 33, 1024, 5001}) {
    const cuda::Memory memory = cuda::Memory::on_device(0, count * sizeof(Line));
    tally.stream().fill(memory.as<void>(), 0, memory.size());
    tally.add(chain_through(memory.as<Line>(), count), count);
    const std::vector<Line> lines = download<Line>(memory, tally.stream());
    const auto base = reinterpret_cast<std::uintptr_t>(memory.as<Line>());
    std::vector<std::uint64_t> visited{0};
    std::set<std::uint64_t> strides;
    while (visited.size() <= count) {
      const std::uint64_t next = (lines.at(visited.back()).next - base) / sizeof(Line);
      strides.insert(next - visited.back());
      visited.push_back(next);
    }
    EXPECT_EQ(visited.back(), 0);
    EXPECT_EQ(std::set(visited.begin(), visited.end()).size(), count);
    EXPECT_GE(strides.size(), count / 2);

    cuda::launch(Chase{memory.as<Line>(), 100, tally.total()}, {}, tally.stream());
    EXPECT_EQ(tally.take(), base + visited[100 % count] * sizeof(Line));
  }
}

template <class T, class Bits>
void expect_rotation() {
  constexpr std::uint64_t rounds = 37;
  constexpr unsigned threads = 64;
  const T angle = 0.3;
  std::uint64_t sum = 0;
  std::uint64_t flops = 0;
  for (unsigned thread = 0; thread < threads; ++thread) {
    for (unsigned point = 0; point < Rotate<T>::points; ++point) {
      auto x = static_cast<T>(1 + point);
      auto y = static_cast<T>(1 + thread % Rotate<T>::variants);
      for (unsigned step = 0; step < rounds * Rotate<T>::steps; ++step, flops += 4) {
        x = std::fma(-angle, y, x);
        y = std::fma(angle, x, y);
      }
      sum += std::bit_cast<Bits>(y);
    }
  }
  const Tally tally(0);
  cuda::launch(Rotate<T>{angle, rounds, tally.total()}, {{2}, {threads / 2}}, tally.stream());
  EXPECT_EQ(tally.take(), sum);
  EXPECT_EQ(threads * rounds * Rotate<T>::flops_per_round, flops);
}

TEST_F(GpuKernels, RotateDoesTheFlopsThatItCounts) {
  expect_rotation<float, std::uint32_t>();
  expect_rotation<double, std::uint64_t>();
}

}  // namespace
}  // namespace nodebench::gpu
