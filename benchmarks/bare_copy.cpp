// Holds gpu_bench's pinned transfers against a bare cudaMemcpyAsync loop, in alternating pairs.
// The loop uses nothing of the harness: CUDA's own pinned memory, no gate, and the host's clock.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "gpu/plan.hpp"
#include "harness/cuda/handles.hpp"
#include "results/statistics.hpp"

namespace nodebench {
namespace {

constexpr std::uint64_t bytes = 256 * mib;
constexpr int copies = 16;
constexpr int pairs = 9;
constexpr double target = 0.98;

double bare_seconds(void* to, const void* from, cudaMemcpyKind kind, cudaStream_t stream) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < copies; ++i) {
    cuda::check(cudaMemcpyAsync(to, from, bytes, kind, stream), "queueing a copy");
  }
  cuda::check(cudaStreamSynchronize(stream), "copying");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare(const Case& ours, bool to_device) {
  const auto workload = ours.make_workload();
  workload->run(1);  // pins this thread near the GPU, before the loop's memory is allocated
  const cuda::Stream stream(0);
  const auto host = cuda::Memory::pinned(bytes);
  const auto device = cuda::Memory::on_device(0, bytes);
  std::generate_n(host.as<std::uint64_t>(), bytes / 8, std::mt19937_64(std::random_device()()));
  const auto bare = [&](bool up) {
    return up ? bare_seconds(device.as<void>(), host.as<void>(), cudaMemcpyHostToDevice,
                             stream.get())
              : bare_seconds(host.as<void>(), device.as<void>(), cudaMemcpyDeviceToHost,
                             stream.get());
  };
  bare(true);

  std::vector<double> our_rates;
  std::vector<double> bare_rates;
  std::vector<double> ratios;
  for (int pair = 0; pair < pairs; ++pair) {
    our_rates.push_back(1e-9 * copies * bytes / workload->run(copies));
    bare_rates.push_back(1e-9 * copies * bytes / bare(to_device));
    ratios.push_back(our_rates.back() / bare_rates.back());
  }
  workload->verify();
  fmt::print(
      "pinned {}: {:.2f} GB/s, bare loop {:.2f}, ratio {:.3f} ({:.3f} to {:.3f}); target {}: {}\n",
      to_device ? "h2d" : "d2h", median(our_rates), median(bare_rates), median(ratios),
      std::ranges::min(ratios), std::ranges::max(ratios), target,
      median(ratios) >= target ? "met" : "MISSED");
}

Plan plan_comparison(const Setup& setup) {
  Plan plan = gpu::plan({.min = bytes, .max = bytes}, setup);
  const Keys keys{{"memory", "pinned"}, {"engine", "copy"}, {"bytes", bytes}, {"device", 0}};
  std::erase_if(plan.cases, [&](const Case& c) {
    return plan.filterable && (c.name.keys() != keys || c.name.what() == "both");
  });
  plan.instead = [cases = plan.cases] {
    for (const Case& c : cases) {
      if (c.skip) throw std::runtime_error(c.skip->message);
      compare(c, c.name.what() == "h2d");
    }
    return 0;
  };
  return plan;
}

}  // namespace
}  // namespace nodebench

int main(int argc, char** argv) {
  return nodebench::run_suite(
      {.command = {"bare_copy", "Compare gpu_bench's pinned transfers with a bare loop.", {}},
       .plan = nodebench::plan_comparison},
      argc, argv);
}
