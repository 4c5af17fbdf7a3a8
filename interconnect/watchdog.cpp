#include "interconnect/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/progress.hpp"
#include "harness/signal_watch.hpp"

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

void Watchdog::start(double timeout_seconds, int rank, std::string rank_name) {
  constexpr double turn_seconds = 5;
  rank_name_ = std::move(rank_name);
  expect("planning");
  const std::chrono::duration<double> patience(timeout_seconds + turn_seconds * std::min(rank, 2));
  thread_ = std::thread(&Watchdog::watch, this, timeout_seconds, patience);
}

void Watchdog::expect(std::string task, std::string awaited) {
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  awaited_ = std::move(awaited);
  step_start_ = std::chrono::steady_clock::now();
}

void Watchdog::watch(double timeout_seconds, std::chrono::duration<double> patience) {
  std::unique_lock lock(mutex_);
  while (!stopping_ && std::chrono::steady_clock::now() < step_start_ + patience) {
    stop_.wait_until(lock, step_start_ + patience);
  }
  if (stopping_) return;
  const std::string message = fmt::format(
      "{} is stuck: {} has waited {} s for {}; look for a stopped rank or a broken link, or raise "
      "--timeout if the link is only slow",
      task_, rank_name_, timeout_seconds, awaited_);
  lock.unlock();
  abandon({"timeout", message});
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
