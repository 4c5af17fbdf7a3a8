#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "common/error.hpp"

namespace nodebench::interconnect {

/// Ends the run when a step takes too long. A rank that is stuck inside MPI cannot be called back,
/// so a thread saves the finished cases and ends the process, and the launcher ends the others.
class Watchdog {
 public:
  Watchdog() = default;
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  /// Rank 0 has the results, so it acts first; others do only if it is stuck as a whole.
  void start(double timeout_seconds, int rank, std::string rank_name);

  /// A new step of `task` begins, in which this rank depends on `awaited`.
  void expect(std::string task, std::string awaited = "the other ranks");

  /// Ends the run now, for a failure that leaves the other ranks waiting.
  [[noreturn]] void abandon(const Warning& cause);

  /// Why the run is being ended, if it is.
  std::optional<Warning> cause() const;

 private:
  void watch(double timeout_seconds, std::chrono::duration<double> patience);

  mutable std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::string rank_name_;
  std::string task_;
  std::string awaited_;
  std::chrono::steady_clock::time_point step_start_;
  std::optional<Warning> cause_;
  std::thread thread_;
};

}  // namespace nodebench::interconnect
