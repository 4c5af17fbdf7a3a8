#pragma once

#include <string>
#include <vector>

#include "common/flags.hpp"

namespace nodebench {

// Both are made from the flags themselves, so that they cannot fall behind.

std::string man_page(const Command& program, const std::vector<Command>& subcommands);

std::string bash_completion(const Command& program, const std::vector<Command>& subcommands);

}  // namespace nodebench
