#include "harness/isa.hpp"

#include <algorithm>
#include <array>

#include "common/flags.hpp"
#include "common/text.hpp"
#include "harness/simd.hpp"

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

Isa parse_isa(std::string_view name) {
  std::vector<std::pair<std::string, Isa>> choices;
  for (const Isa isa : available_isas()) choices.emplace_back(to_string(isa), isa);
  const bool other_spelling = lower_case(name) == "avx3" || lower_case(name) == "avx-512";
  return one_of(choices)(other_spelling ? "avx512" : name);
}

}  // namespace nodebench
