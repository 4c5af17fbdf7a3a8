#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/json.hpp"

namespace nodebench {

/// Hands `take` each JSON object in `text` that could be a result, and returns the text around
/// those that it accepted. Bare NaN and Infinity become null. Throws UsageError if a result is cut
/// short, damaged or past a limit.
std::string take_json_objects(std::string_view text, const std::function<bool(Json&)>& take);

/// Throws UsageError, saying what is wrong, unless `text` starts with a whole JSON value.
void check_json(std::string_view text);

}  // namespace nodebench
