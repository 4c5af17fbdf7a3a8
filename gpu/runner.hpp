#pragma once

#include <cstdint>
#include <functional>

#include "gpu/tally.hpp"
#include "harness/case.hpp"
#include "harness/cuda/timer.hpp"
#include "topo/team.hpp"

namespace nodebench::gpu {

/// What a workload on one stream needs: the stream, its timer, and the pinned thread that feeds it.
class Runner : public Tally {
 public:
  Runner(int device, const Placement& placement)
      : Tally(device), timer_({&stream()}), team_(placement) {}

  /// The GPU's seconds for all that `enqueue` queues in `iterations` calls. See cuda::Timer.
  double time(std::int64_t iterations, const std::function<void()>& enqueue) {
    double seconds = 0;
    team_.run([&](int thread) {
      if (thread == 0) seconds = timer_.time(iterations, [&](std::size_t) { enqueue(); }).seconds;
    });
    return seconds;
  }

  Team& team() { return team_; }

  Findings findings() const {
    return {.warnings = timer_.warnings(), .thread_cpus = team_.seen_cpus()};
  }

 private:
  cuda::Timer timer_;
  Team team_;
};

}  // namespace nodebench::gpu
