#include "harness/isa.hpp"

#include <algorithm>
#include <array>

#include "common/flags.hpp"
#include "common/text.hpp"
#include "harness/simd.hpp"
#include "topo/topology.hpp"

// After simd.hpp, so that HWY_TARGETS is what the kernel files are compiled for.
#include <hwy/targets.h>

namespace nodebench {
namespace {

struct Target {
  Isa isa;
  const char* name;
  std::int64_t highway;
};

constexpr std::array<Target, 7> targets{{
    {Isa::avx512, "avx512", HWY_AVX3},
    {Isa::avx2, "avx2", HWY_AVX2},
    {Isa::sse4, "sse4", HWY_SSE4},
    {Isa::sve2, "sve2", HWY_SVE2},
    {Isa::sve, "sve", HWY_SVE},
    {Isa::neon, "neon", HWY_NEON},
    {Isa::compiler, "compiler", 0},
}};

/// By the numbers of CPUID. A family that is newer than these is taken to have AVX-512.
Isa widest_x86(const CpuIdentity& cpu) {
  const auto is_any = [&](std::initializer_list<int> models) {
    return std::ranges::count(models, cpu.model) > 0;
  };
  if (cpu.vendor == "GenuineIntel" && cpu.family == 6) {
    // The Xeons from Skylake to Granite Rapids, then Ice Lake, Tiger Lake and Rocket Lake.
    if (is_any({85, 106, 108, 143, 173, 174, 207, 125, 126, 140, 141, 167})) return Isa::avx512;
    return cpu.model < 60 || cpu.model == 62 ? Isa::sse4 : Isa::avx2;  // 60 is Haswell
  }
  if (cpu.vendor == "GenuineIntel" || cpu.family == 0) return Isa::avx512;
  constexpr int zen = 0x17;
  constexpr int zen_3_and_4 = 0x19;
  if (cpu.family < zen) return Isa::sse4;
  const bool is_zen_3 = cpu.model < 0x10 || (cpu.model >= 0x20 && cpu.model < 0x60);
  return cpu.family < zen_3_and_4 || (cpu.family == zen_3_and_4 && is_zen_3) ? Isa::avx2
                                                                             : Isa::avx512;
}

/// By the names of arm_names.cpp. Many files name no core, a Grace's among them. Every server core
/// since has SVE2, so that is assumed.
Isa widest_arm(std::string_view model) {
  const auto is_any = [&](std::initializer_list<std::string_view> cores) {
    return std::ranges::any_of(cores, [&](auto core) { return model.ends_with(core); });
  };
  if (is_any({"Neoverse-V1", "A64FX"})) return Isa::sve;
  const bool lacks_sve = is_any({"A53", "A55", "A57", "A72", "A76", "A78", "A78AE", "Neoverse-N1",
                                 "ThunderX", "ThunderX2", "920", "Carmel", "AmpereOne", "AC04"});
  return lacks_sve ? Isa::neon : Isa::sve2;
}

/// The targets from `widest` down to `narrowest`, and the plain loops.
std::vector<Isa> down_from(Isa widest, Isa narrowest) {
  std::vector<Isa> isas;
  for (const Target& target : targets) {
    if (target.isa >= widest && target.isa <= narrowest) isas.push_back(target.isa);
  }
  isas.push_back(Isa::compiler);
  return isas;
}

}  // namespace

std::string to_string(Isa isa) { return std::ranges::find(targets, isa, &Target::isa)->name; }

std::vector<Isa> available_isas() {
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<Isa> isas;
  for (const Target& target : targets) {
    if (target.isa == Isa::compiler || (usable & target.highway) != 0) isas.push_back(target.isa);
  }
  return isas;
}

std::vector<Isa> isas_of(const Topology& topology) {
  const std::string& architecture = topology.identity.architecture;
  if (topology.live() || architecture.empty()) return available_isas();
  if (architecture == "x86_64") return down_from(widest_x86(topology.identity), Isa::sse4);
  if (architecture == "aarch64") return down_from(widest_arm(topology.cpu_model), Isa::neon);
  return {Isa::compiler};
}

Isa parse_isa(std::string_view name, const std::vector<Isa>& isas) {
  std::vector<std::pair<std::string, Isa>> choices;
  choices.reserve(isas.size());
  for (const Isa isa : isas) choices.emplace_back(to_string(isa), isa);
  const bool other_spelling = lower_case(name) == "avx3" || lower_case(name) == "avx-512";
  return one_of(choices)(other_spelling ? "avx512" : name);
}

}  // namespace nodebench
