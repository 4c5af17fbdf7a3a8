#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "views/page.hpp"

namespace nodebench::driver {

enum class Format { table, markdown, csv, json };

using FormatNames = std::vector<std::pair<std::string, Format>>;
FormatNames format_names();

Page::Style style_of(Format format);

/// The fraction that "5%", "5" or "0.05" stands for.
double parse_threshold(std::string_view text);

void warn(const std::string& message);

}  // namespace nodebench::driver
