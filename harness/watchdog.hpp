#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "common/error.hpp"
#include "common/json.hpp"
#include "harness/setup.hpp"

namespace nodebench {

/// Lives while this rank waits for others inside MPI.
class Waiting {
 public:
  Waiting() { ++count(); }
  ~Waiting() { ++count(); }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

  /// Odd during a wait, and different for each.
  static std::atomic<unsigned>& count();
};

/// Ends the run when a step takes too long. A rank that is stuck inside MPI cannot be called back,
/// so a thread saves the finished cases and ends the process, and the launcher ends the others.
class Watchdog {
 public:
  /// With `waits`, a rank may compute as long as it likes, and only one long Waiting counts.
  enum class Times { steps, waits };

  explicit Watchdog(Times times = Times::steps) : times_(times) {}
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  /// Collective. Rank 0 has the results, so it acts first; others do only if it is stuck as a
  /// whole.
  void start(double timeout_seconds, const Setup& setup);

  /// A new step of `task` begins, in which this rank depends on `awaited`, or else on all others.
  void expect(std::string task, const std::optional<std::string>& awaited = {});

  /// Ends the run now, for a failure that leaves the other ranks waiting.
  [[noreturn]] void abandon(const Warning& cause);

  /// Adds to context.nodebench why the run is being ended, if it is.
  void describe(Json& context) const;

 private:
  void watch(double timeout_seconds, double delay_seconds);
  /// One whose process is in one of these states, by their letters in /proc.
  std::optional<std::string> neighbour_in(std::string_view states) const;
  std::string diagnose() const;

  Times times_;
  mutable std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::string rank_name_;
  std::string all_others_;
  std::map<int, std::string> neighbours_;  // the ranks on this host, by process id
  std::string task_;
  std::string awaited_;
  double waited_seconds_ = 0;
  std::optional<Warning> cause_;
  std::thread thread_;
};

}  // namespace nodebench
