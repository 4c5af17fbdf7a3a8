#include "harness/signal_watch.hpp"

#include <unistd.h>

#include <cstdlib>

#include "common/signals.hpp"

namespace nodebench {

SignalWatch::SignalWatch() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::thread(&SignalWatch::watch, this);
}

SignalWatch::~SignalWatch() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

void SignalWatch::guard(const std::function<void()>& work, std::function<void()> last_words) {
  set_last_words(std::move(last_words));
  try {
    work();
  } catch (...) {
    set_last_words({});
    throw;
  }
  set_last_words({});
}

void SignalWatch::set_last_words(std::function<void()> last_words) {
  const std::lock_guard lock(mutex_);
  last_words_ = std::move(last_words);
}

void SignalWatch::watch() {
  const sigset_t signals = stop_signals();
  siginfo_t sender{};
  while (sigwaitinfo(&signals, &sender) < 0) continue;  // interrupted by a stop or a handler
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  alarm(20);  // they may be stuck, as on a pipe that nobody reads
  if (last_words_) last_words_();
  if (sender.si_code == SI_QUEUE && sender.si_pid == getpid()) std::_Exit(1);
  die_by(sender.si_signo);
}

void abandon_run() {
  sigqueue(getpid(), SIGTERM, {});
  std::this_thread::sleep_for(std::chrono::seconds(20));  // the last words may be stuck too
  std::_Exit(1);
}

}  // namespace nodebench
