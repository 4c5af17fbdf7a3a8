#include "gpu/cache.hpp"

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "common/units.hpp"
#include "gpu/cache_kernels.hpp"
#include "gpu/peer_access.hpp"
#include "gpu/region.hpp"
#include "gpu/runner.hpp"

namespace nodebench::gpu {
namespace {

// Both workloads do all their iterations in one launch, since a launch empties L1.

constexpr unsigned row_threads = Reread<true>::max_threads;

std::uint64_t row_bytes(const cuda::Device& device) {
  return sizeof(Quad) * row_threads * device.multiprocessors;
}

class Rereader : public Workload {
 public:
  Rereader(const cuda::Device& device, unsigned rows, bool through_l1, const Placement& placement)
      : grid_{{static_cast<unsigned>(device.multiprocessors)}, {row_threads}},
        rows_(rows),
        through_l1_(through_l1),
        region_({.device = device.index}, rows * row_bytes(device)),
        payload_sum_(region_.write_payload(1)),
        runner_(device.index, placement) {
    launch(1);
    runner_.stream().wait();
  }

  double run(std::int64_t iterations) override {
    return runner_.time(1, [&] { launch(iterations); });
  }

  Findings verify() override {
    if (static_cast<std::uint32_t>(runner_.take() - passes_ * payload_sum_) != 0) {
      throw Failure("wrong_result", "verification failed: the sum of what was read is wrong");
    }
    return runner_.findings();
  }

 private:
  void launch(std::uint64_t passes) {
    const auto start = [&](const auto& kernel) { cuda::launch(kernel, grid_, runner_.stream()); };
    if (through_l1_) {
      start(Reread<true>{region_.as<Quad>(), rows_, passes, runner_.total()});
    } else {
      start(Reread<false>{region_.as<Quad>(), rows_, passes, runner_.total()});
    }
    passes_ += passes;
  }

  cuda::Grid grid_;
  unsigned rows_;
  bool through_l1_;
  Region region_;
  std::uint64_t payload_sum_;
  Runner runner_;
  std::uint64_t passes_ = 0;
};

class Chaser : public Workload {
 public:
  Chaser(const Latency& latency, const Placement& placement)
      : region_(latency.site, round_up(latency.bytes, sizeof(Line))),
        chain_(chain_through(region_.as<Line>(), region_.size() / sizeof(Line))),
        runner_(latency.device.index, placement) {
    region_.sum(chain_, chain_.count);
    if (latency.site.device != latency.device.index) {
      access_.emplace(latency.device.index, latency.site.device);
    }
    region_.keep_on_host();
    // A lap fills the caches. Far beyond them it would take seconds and change nothing.
    const bool cached = latency.bytes <= 2 * latency.device.l2_bytes;
    const std::uint64_t loads = cached ? chain_.count : 1;
    cache_hides_link_ = cached && (access_ || latency.site.on_host());
    launch(loads);
    arrive(loads, runner_.take());
  }

  double run(std::int64_t iterations) override {
    const auto loads = static_cast<std::uint64_t>(iterations);
    const double seconds = runner_.time(1, [&] { launch(loads); });
    arrive(loads, runner_.take());
    return seconds;
  }

  Findings verify() override {
    Findings findings = runner_.findings();
    region_.inspect_into(findings);
    if (cache_hides_link_) {
      findings.warnings.push_back(
          {"gpu_chain_in_cache",
           "a chain through host or peer memory is under twice the GPU's L2, so its latency may "
           "be a cache's and not the link's; raise --max, and for gpu/c2c --size, to four times "
           "the L2"});
    }
    return findings;
  }

 private:
  void launch(std::uint64_t loads) const {
    cuda::launch(Chase{chain_.line(loads_), loads, runner_.total()}, {}, runner_.stream());
  }

  void arrive(std::uint64_t loads, std::uint64_t end) {
    loads_ += loads;
    if (end != reinterpret_cast<std::uintptr_t>(chain_.line(loads_))) {
      throw Failure("wrong_result", "verification failed: the chase ended on the wrong line");
    }
  }

  std::optional<PeerAccess> access_;
  Region region_;
  Chain chain_;
  Runner runner_;
  std::uint64_t loads_ = 0;
  bool cache_hides_link_ = false;
};

}  // namespace

Case reread_case(CaseName name, const cuda::Device& device, std::uint64_t bytes, bool through_l1,
                 const Placement& placement) {
  const std::uint64_t row = row_bytes(device);
  const std::uint64_t rows = std::max<std::uint64_t>(1, (bytes + row / 2) / row);
  return {.name = std::move(name),
          .placement = placement,
          .bytes = static_cast<double>(rows * row),
          .footprint_bytes = rows * row,
          .host_bytes = 0,
          .make_workload = [=] {
            return std::make_unique<Rereader>(device, rows, through_l1, placement);
          }};
}

Case latency_case(CaseName name, const Latency& latency, const Placement& placement) {
  return {.name = std::move(name),
          .placement = placement,
          .dependents = 1,
          .footprint_bytes = latency.bytes,
          .host_bytes = latency.site.on_host() ? latency.bytes : 0,
          .make_workload = [=] { return std::make_unique<Chaser>(latency, placement); }};
}

}  // namespace nodebench::gpu
