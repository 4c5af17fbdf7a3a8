#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <string_view>

namespace nodebench {

/// Replaces the progress line on stderr, if that is a terminal. An empty text clears it.
inline void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{:.79}", text);
}

}  // namespace nodebench
