#include "interconnect/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "common/progress.hpp"
#include "harness/signal_watch.hpp"
#include "topo/system_file.hpp"

namespace nodebench::interconnect {

Watchdog::~Watchdog() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_one();
  thread_.join();
}

void Watchdog::start(double timeout_seconds, const Layout& layout, int rank) {
  constexpr double turn_seconds = 5;
  rank_name_ = layout.name_of(rank);
  all_others_ = layout.size() == 2 ? layout.name_of(1 - rank) : "the other ranks";
  for (const int other : layout.host_of(rank).ranks) {
    if (other != rank) neighbours_[layout.pids[other]] = layout.name_of(other);
  }
  expect("planning");
  thread_ = std::thread(&Watchdog::watch, this, timeout_seconds + turn_seconds * std::min(rank, 2));
}

void Watchdog::expect(std::string task, const std::optional<std::string>& awaited) {
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  awaited_ = awaited.value_or(all_others_);
  waited_seconds_ = 0;
}

/// Counts ticks instead of reading the clock, so that a rank which was itself suspended does not
/// blame the others when it resumes.
void Watchdog::watch(double patience_seconds) {
  const std::chrono::duration<double> tick(std::min(patience_seconds / 8, 1.0));
  std::unique_lock lock(mutex_);
  while (waited_seconds_ <= patience_seconds) {
    if (stop_.wait_for(lock, tick, [&] { return stopping_; })) return;
    waited_seconds_ += tick.count();
  }
  const std::string message = fmt::format("{} is stuck: {} has waited {} s for {}; {}", task_,
                                          rank_name_, patience_seconds, awaited_, diagnose());
  lock.unlock();
  abandon({"timeout", message});
}

/// In a collective every rank waits for every other, so MPI cannot tell which one is at fault.
std::string Watchdog::diagnose() const {
  for (const auto& [pid, name] : neighbours_) {
    const std::string status = read_text(fmt::format("/proc/{}/status", pid)).value_or("");
    if (status.find("State:\tT") != std::string::npos) {
      return fmt::format("{} was stopped by a signal", name);
    }
  }
  return "look for a dead rank or a broken link, or raise --timeout if the link is only slow";
}

void Watchdog::abandon(const Warning& cause) {
  {
    const std::lock_guard lock(mutex_);
    cause_ = cause;
  }
  show_progress("");
  fmt::print(stderr, "mpi_bench: error: {}\n", cause.message);
  abandon_run();
}

std::optional<Warning> Watchdog::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

}  // namespace nodebench::interconnect
