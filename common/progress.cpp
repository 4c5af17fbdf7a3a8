#include "common/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "common/error.hpp"

namespace nodebench {

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) {
    say(fmt::format("\r\x1b[K{:.79}", text));
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  thread_local auto latest = now;
  if (text.empty() || now - latest < std::chrono::seconds(10)) return;
  latest = now;
  say(fmt::format("{}\n", text));
}

}  // namespace nodebench
