#include "driver/scratch.hpp"

#include <fmt/core.h>

#include <cstring>

#include "common/error.hpp"
#include "common/task.hpp"
#include "common/units.hpp"

namespace nodebench::driver {

Scratch::Scratch() {
  const std::string parent = environment_text("TMPDIR").value_or("/tmp");
  std::string pattern = parent + "/nodebench-XXXXXX";
  std::error_code reported_below;
  // A suite could not even leave its error message there.
  const bool is_full = std::filesystem::space(parent, reported_below).available < 2 * mib;
  if (is_full || !mkdtemp(pattern.data())) {
    throw UsageError(fmt::format("cannot write in {}: {}; set TMPDIR", parent,
                                 std::strerror(is_full ? ENOSPC : errno)));
  }
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Process Scratch::around(Process process) const {
  process.out = folder_ / "stdout";
  process.errors = folder_ / "stderr";
  return process;
}

std::string Scratch::output_flag(const std::filesystem::path& path) {
  std::string flag = "--benchmark_out=";
  for (const char c : path.string()) flag.append(c == '%' ? 2 : 1, c);
  return flag;
}

}  // namespace nodebench::driver
