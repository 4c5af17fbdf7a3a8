#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nodebench {

/// A quoted CSV field that stays text: control characters are replaced, and what a spreadsheet
/// would take for a formula (it starts with =, +, - or @) gets an apostrophe in front.
std::string csv_text(std::string_view text);

/// The shortest field that reads back exactly; empty if there is no finite value.
std::string csv_number(std::optional<double> value);

}  // namespace nodebench
