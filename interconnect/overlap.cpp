// How much of a non-blocking exchange goes on while the ranks compute without calling MPI.

#include <algorithm>
#include <cmath>

#include "interconnect/transfers.hpp"

namespace nodebench::interconnect {
namespace {

/// A fixed amount of work, not a wait on the clock, so that a progress thread which takes this
/// core gains nothing by it. Each call continues the last, or the CPU would overlap short ones.
void compute(std::int64_t steps) {
  static volatile double kept = 1;
  double value = kept;
  for (std::int64_t i = 0; i < steps; ++i) value = value * 0.999 + 0.002;
  kept = value;
}

double seconds_per_step() {
  constexpr std::int64_t steps = 10000;
  return std::min(time_loop(1, [] { compute(steps); }), time_loop(1, [] { compute(steps); })) /
         steps;
}

double slowest(const Exchange& x, double seconds) {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, x.comm), "MPI_Allreduce");
  return seconds;
}

Timing overlap(const Exchange& x, std::int64_t iterations) {
  Transfers transfers(x);
  const auto exchange_around = [&](std::int64_t steps) {
    return slowest(x, time_loop(iterations, [&] {
                     transfers.receive(1);
                     transfers.send(1);
                     compute(steps);
                     transfers.wait();
                   }));
  };
  const double transfer = exchange_around(0);
  const auto steps = std::llround(transfer / static_cast<double>(iterations) / seconds_per_step());
  const double computing = slowest(x, time_loop(iterations, [&] { compute(steps); }));
  const double both = exchange_around(steps);
  return {both, {{"overlap_percent", overlap_percent(transfer, computing, both)}}};
}

}  // namespace

double overlap_percent(double transfer, double computing, double both) {
  return 100 * std::clamp((transfer + computing - both) / transfer, 0.0, 1.0);
}

Pattern overlap_pattern() {
  return {
      .name = "overlap", .run = overlap, .payloads = both_ways, .counters = {"overlap_percent"}};
}

}  // namespace nodebench::interconnect
