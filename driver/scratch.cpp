#include "driver/scratch.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/task.hpp"

namespace nodebench::driver {

Scratch::Scratch() {
  std::string pattern = environment_text("TMPDIR").value_or("/tmp") + "/nodebench-XXXXXX";
  if (!mkdtemp(pattern.data())) {
    throw std::runtime_error(
        fmt::format("cannot create {}: {}; set TMPDIR", pattern, std::strerror(errno)));
  }
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace nodebench::driver
