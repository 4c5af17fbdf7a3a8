#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench {

struct Topology;

/// A SIMD target, or `compiler`: the plain loops as this build's compiler and flags made them.
enum class Isa { avx512, avx2, sse4, sve2, sve, neon, compiler };

std::string to_string(Isa isa);

/// Those that this build has and this CPU runs, the best first and `compiler` last.
std::vector<Isa> available_isas();

/// The same for the machine of `topology`. Another machine's follow from the model of its CPU.
std::vector<Isa> isas_of(const Topology& topology);

/// Throws UsageError unless it is one of `isas`, and then lists them.
Isa parse_isa(std::string_view name, const std::vector<Isa>& isas);

}  // namespace nodebench
