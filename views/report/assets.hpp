#pragma once

#include <string_view>

namespace nodebench::report {

// The build defines these from the files of this folder, so that the program needs none of them.

/// charts.json.
std::string_view chart_definitions();
/// page/*.css and page/*.js.
std::string_view page_style();
std::string_view page_script();
/// The <script> elements that hold or link Vega, Vega-Lite and Vega-Embed.
std::string_view chart_libraries();

}  // namespace nodebench::report
