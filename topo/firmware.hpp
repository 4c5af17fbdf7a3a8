#pragma once

#include <filesystem>

#include "common/json.hpp"

namespace nodebench {

/// What a maintenance changes beside the kernel: microcode, BIOS, mitigations, boot parameters,
/// distribution, C library and the rates of the network's ports. Null stands for "not told".
Json describe_firmware(const std::filesystem::path& root);

}  // namespace nodebench
