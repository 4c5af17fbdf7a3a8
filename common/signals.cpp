#include "common/signals.hpp"

#include <cstdio>
#include <cstdlib>

namespace nodebench {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void die_by(int signal) {
  std::fflush(stdout);
  std::signal(signal, SIG_DFL);
  const sigset_t set = signal_set({signal});
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // a container's first process outlives its own signal
}

}  // namespace nodebench
