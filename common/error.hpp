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

/// `code` is stable, for scripts and for whatever decides. `message` has cause and remedy.
struct Reason {
  std::string code;
  std::string message;

  bool operator==(const Reason&) const = default;
};

/// Something that may spoil a figure. results/doubts.cpp says which codes do.
using Warning = Reason;

/// What fails a case. Any other exception does so too, with the code `failed`.
struct Failure : std::runtime_error {
  Failure(std::string kind, const std::string& message)
      : std::runtime_error(message), code(std::move(kind)) {}
  std::string code;
};

Reason reason_of(const std::exception& error);

/// "cannot read 'FILE': CAUSE".
struct UnreadableFile : UsageError {
  UnreadableFile(const std::string& path, std::string_view why);
  /// For what a reader of its JSON threw.
  static UnreadableFile damaged(const std::string& path, const std::exception& error);
  std::string cause;
};

/// Writes to stderr. If that is full, closed or a broken pipe, only the text is lost.
void say(std::string_view text);

/// The body of a `main`: turns an exception into a message on stderr and an exit status.
/// `quiet` drops the message, for ranks that share their error with rank 0.
int run_main(std::string_view program, const std::function<int()>& body, bool quiet = false);

/// Returns false, and adds nothing, if it is there already.
bool add_warning(std::vector<Warning>& warnings, const Warning& warning);

void print_warning(std::string_view program, const Warning& warning);

}  // namespace nodebench
