#include "topo/arm_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "common/text.hpp"
#include "topo/system_file.hpp"

namespace nodebench {
namespace {

struct Core {
  std::string_view implementer;
  std::string_view part;
  std::string_view name;
};

/// Fields of MIDR_EL1, as listed in Linux's arch/arm64/include/asm/cputype.h.
constexpr auto known_cores = std::to_array<Core>({
    {"0x41", "0xd03", "Arm Cortex-A53"},
    {"0x41", "0xd05", "Arm Cortex-A55"},
    {"0x41", "0xd07", "Arm Cortex-A57"},
    {"0x41", "0xd08", "Arm Cortex-A72"},
    {"0x41", "0xd0b", "Arm Cortex-A76"},
    {"0x41", "0xd0c", "Arm Neoverse-N1"},
    {"0x41", "0xd40", "Arm Neoverse-V1"},
    {"0x41", "0xd41", "Arm Cortex-A78"},
    {"0x41", "0xd42", "Arm Cortex-A78AE"},
    {"0x41", "0xd49", "Arm Neoverse-N2"},
    {"0x41", "0xd4f", "Arm Neoverse-V2"},
    {"0x41", "0xd80", "Arm Cortex-A520"},
    {"0x41", "0xd81", "Arm Cortex-A720"},
    {"0x41", "0xd83", "Arm Neoverse-V3AE"},
    {"0x41", "0xd84", "Arm Neoverse-V3"},
    {"0x41", "0xd85", "Arm Cortex-X925"},
    {"0x41", "0xd87", "Arm Cortex-A725"},
    {"0x41", "0xd8e", "Arm Neoverse-N3"},
    {"0x43", "0x0a1", "Cavium ThunderX"},
    {"0x43", "0x0af", "Cavium ThunderX2"},
    {"0x46", "0x001", "Fujitsu A64FX"},
    {"0x48", "0xd01", "HiSilicon Kunpeng 920"},
    {"0x4e", "0x004", "NVIDIA Carmel"},
    {"0x4e", "0x010", "NVIDIA Olympus"},
    {"0x6d", "0xd49", "Microsoft Azure Cobalt 100"},
    {"0xc0", "0xac3", "Ampere AmpereOne"},
    {"0xc0", "0xac4", "Ampere AmpereOne AC04"},
});

/// Graviton4 and Axion have the same core, so only the chip's own number tells Grace from them.
bool is_grace(const std::filesystem::path& root) {
  std::error_code no_bus;
  return std::ranges::any_of(
      std::filesystem::directory_iterator(root / "sys/bus/soc/devices", no_bus),
      [](const auto& soc) { return read_text(soc.path() / "soc_id") == "jep106:036b:0241"; });
}

}  // namespace

std::string arm_core_name(std::string_view implementer, std::string_view part) {
  for (const Core& core : known_cores) {
    if (core.implementer == implementer && core.part == part) return std::string(core.name);
  }
  return fmt::format("Arm core (implementer {}, part {})", implementer, part);
}

std::optional<std::string> arm_cpu_model(const std::filesystem::path& root) {
  std::vector<std::string> names;
  std::string implementer;
  for (const std::string& line : split(read_text(root / "proc/cpuinfo").value_or(""), "\n")) {
    const std::string_view value = trim(std::string_view(line).substr(line.find(':') + 1));
    if (line.starts_with("CPU implementer")) implementer = value;
    if (!line.starts_with("CPU part")) continue;
    const std::string name = arm_core_name(implementer, value);
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) return {};
  const std::string kinds = fmt::format("{}", fmt::join(names, " + "));
  return is_grace(root) ? fmt::format("NVIDIA Grace ({})", kinds) : kinds;
}

}  // namespace nodebench
