#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace nodebench {

/// Takes the `stop_signals` on a thread of its own, which may do what a handler may not, and then
/// lets the signal end the process. Create it before any other thread.
class SignalWatch {
 public:
  SignalWatch();
  ~SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;

  /// Runs `work`; a signal meanwhile calls `last_words` before the process ends.
  void guard(const std::function<void()>& work, std::function<void()> last_words);

 private:
  void watch();
  void set_last_words(std::function<void()> last_words);

  std::mutex mutex_;
  std::function<void()> last_words_;
  bool stopping_ = false;
  std::thread thread_;
};

/// For any thread that finds the run stuck: has the SignalWatch say its last words, and ends the
/// process with status 1.
[[noreturn]] void abandon_run();

}  // namespace nodebench
