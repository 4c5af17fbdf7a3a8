#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// The pieces between any of `separators`, leaving out empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// With control characters replaced, so that text from a file cannot steer the terminal.
std::string printable(std::string_view text);

/// Lines of aligned columns. `alignment` has an 'l' or an 'r' for each.
std::string format_columns(const std::vector<std::vector<std::string>>& rows,
                           std::string_view alignment);

}  // namespace nodebench
