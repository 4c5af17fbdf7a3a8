#include "harness/signal_watch.hpp"

#include "common/signals.hpp"

namespace nodebench {

SignalWatch::SignalWatch() {
  const sigset_t signals = signal_set({SIGINT, SIGTERM});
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
  const sigset_t signals = signal_set({SIGINT, SIGTERM});
  int signal = 0;
  sigwait(&signals, &signal);
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  if (last_words_) last_words_();
  die_by(signal);
}

}  // namespace nodebench
