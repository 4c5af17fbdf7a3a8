#pragma once

#include <map>
#include <string>

#include "common/flags.hpp"

namespace nodebench {

/// `--tag KEY=VALUE...`
Flag tag_flag(std::map<std::string, std::string>& tags);

}  // namespace nodebench
