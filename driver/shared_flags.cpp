#include "driver/shared_flags.hpp"

#include <fmt/core.h>

#include <charconv>

#include "common/error.hpp"
#include "common/text.hpp"

namespace nodebench::driver {

FormatNames format_names() {
  return {{"table", Format::table},
          {"markdown", Format::markdown},
          {"csv", Format::csv},
          {"json", Format::json}};
}

Page::Style style_of(Format format) {
  return format == Format::markdown ? Page::Style::markdown : Page::Style::terminal;
}

double parse_threshold(std::string_view text) {
  std::string_view digits = trim(text);
  const bool has_sign = digits.ends_with('%');
  if (has_sign) digits = trim(digits.substr(0, digits.size() - 1));
  const char* const last = digits.data() + digits.size();
  double value = -1;
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  const bool in_range = value >= 0 && value < 100;
  if (error != std::errc{} || end != last || !in_range) {
    throw UsageError(fmt::format("'{}' is not a percentage from 0 to under 100, such as 5%", text));
  }
  if (has_sign || value == 0 || value >= 1) return value / 100;
  warn(
      fmt::format("--threshold {0} is taken as {1:g}%; otherwise write {0}%", digits, 100 * value));
  return value;
}

void warn(const std::string& message) { print_warning("nodebench", {"", printable(message)}); }

}  // namespace nodebench::driver
