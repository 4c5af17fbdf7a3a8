#include "common/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "common/text.hpp"

namespace nodebench {

int run_main(std::string_view program, const std::function<int()>& body, bool quiet) {
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write to stdout; is the disk full?");
    }
    return status;
  } catch (const std::exception& error) {
    if (!quiet) fmt::print(stderr, "{}: error: {}\n", program, printable_lines(error.what()));
    return dynamic_cast<const UsageError*>(&error) ? 2 : 1;
  }
}

bool add_warning(std::vector<Warning>& warnings, const Warning& warning) {
  if (std::ranges::find(warnings, warning) != warnings.end()) return false;
  warnings.push_back(warning);
  return true;
}

void print_warning(std::string_view program, const Warning& warning) {
  fmt::print(stderr, "{}: warning: {}\n", program, printable_lines(warning.message));
}

}  // namespace nodebench
