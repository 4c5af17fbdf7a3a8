#include "cache/plan.hpp"

int main(int argc, char** argv) {
  using namespace nodebench;
  cache::Options options;
  const Flags flags{
      value_flag("--min", "SIZE", "Smallest footprint; default 4KiB", options.min, parse_size),
      value_flag("--max", "SIZE", "Largest footprint; default well past the last cache",
                 options.max, parse_size),
      value_flag("--points-per-octave", "N", "Footprints for each doubling; default 2",
                 options.points_per_octave, integer_in(1, 64)),
  };
  return run_suite({.command = {"cache_sweep", "Bandwidth and latency against footprint.", flags},
                    .plan = [&](const Setup& setup) { return cache::plan(options, setup); },
                    .min_time = 0.02},
                   argc, argv);
}
