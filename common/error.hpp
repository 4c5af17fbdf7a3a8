#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nodebench {

/// A mistake on the command line: exit status 2. Every other exception gives 1.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Something that may spoil a figure. `code` is stable, for scripts; `message` has cause and
/// remedy.
struct Warning {
  std::string code;
  std::string message;
  bool operator==(const Warning&) const = default;
};

/// The body of a `main`: turns an exception into a message on stderr and an exit status.
/// `quiet` drops the message, for ranks that share their error with rank 0.
int run_main(std::string_view program, const std::function<int()>& body, bool quiet = false);

/// Returns false, and adds nothing, if it is there already.
bool add_warning(std::vector<Warning>& warnings, const Warning& warning);

void print_warning(std::string_view program, const Warning& warning);

}  // namespace nodebench
