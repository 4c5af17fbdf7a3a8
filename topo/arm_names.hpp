#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace nodebench {

/// "Arm Neoverse-V2" for "0x41" and "0xd4f", as /proc/cpuinfo and hwloc write them. A core that is
/// not in the table keeps its numbers.
std::string arm_core_name(std::string_view implementer, std::string_view part);

/// The processor's name on Arm, where Linux gives only numbers and hwloc often drops even those:
/// every kind of core, and the chip if it is known. Nothing on other architectures.
std::optional<std::string> arm_cpu_model(const std::filesystem::path& root = "/");

}  // namespace nodebench
