#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// The pieces between any of `separators`, leaving out empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Valid UTF-8 that cannot steer a terminal: controls and malformed bytes become '?'.
std::string printable(std::string_view text);
/// The same, but line feeds stay.
std::string printable_lines(std::string_view text);

/// Lines of aligned columns. `alignment` has an 'l' or an 'r' for each.
std::string format_columns(const std::vector<std::vector<std::string>>& rows,
                           std::string_view alignment);

}  // namespace nodebench
