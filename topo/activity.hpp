#pragma once

#include <filesystem>
#include <optional>

#include "topo/id_set.hpp"

namespace nodebench {

/// The kernel's running totals of what disturbs this process's threads. Not every kernel keeps all.
struct Activity {
  double context_switches = 0;  ///< involuntary ones
  double page_faults = 0;
  std::optional<double> migrations{};
  std::optional<double> wait_seconds{};   ///< ready to run, but without a CPU
  std::optional<double> steal_seconds{};  ///< that a hypervisor took from the given CPUs
};

Activity read_activity(const IdSet& cpus, const std::filesystem::path& root = "/");

/// The calling core's clock rate, from a chain of additions that take a cycle each, so that it
/// needs neither cpufreq nor hardware counters. Takes about 50 us. Only on x86-64 and aarch64.
std::optional<double> measure_clock_hz();

}  // namespace nodebench
