#pragma once

#include <map>
#include <string>

namespace nodebench {

/// The variables that bear on performance, from a list such as `environ`. Result files get
/// published, so this is an allow-list, and paths and anything named like a secret stay out.
std::map<std::string, std::string> recorded_environment(const char* const* variables);

}  // namespace nodebench
