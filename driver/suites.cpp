#include "driver/suites.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "common/units.hpp"
#include "driver/mpi_launch.hpp"

namespace nodebench::driver {
namespace {

/// A suite's arguments under each preset.
struct Suite {
  const char* program;
  std::array<std::string, 3> arguments;
  const char* name = program;
};

/// The side of the first N x N x 64 grid, N a power of two, that is well out of the node's caches.
int stencil_side(const Json& node) {
  std::uint64_t cache = 0;
  for (const Json& kind : node.at("machine").at("caches")) {
    cache += kind.at("bytes").get<std::uint64_t>() * kind.at("count").get<std::uint64_t>();
  }
  if (cache == 0) cache = 4 * mib * node.at("machine").at("cores").get<std::uint64_t>();
  constexpr std::uint64_t column_bytes = std::uint64_t{6} * 64 * sizeof(float);
  int side = 256;
  while (column_bytes * side * side < 6 * cache) side *= 2;
  return side;
}

std::vector<Suite> suites(const Json& node) {
  const int side = stencil_side(node);
  const std::string cpu_layouts = "--layout ifirst,kfirst ";
  return {
      {"membw",
       {"--scope node,socket,core --kernels --peak-flops --benchmark_min_time=0.02 "
        "--benchmark_filter=^membw/(triad|read|flops)",
        "--scope node,socket,core --kernels --thread-sweep --numa-matrix --peak-flops --roofline "
        "--benchmark_min_time=0.05",
        "--scope node,socket,core --kernels --thread-sweep --numa-matrix --peak-flops --roofline "
        "--per-domain --type f64,f32"}},
      {"cache_sweep",
       {"--points-per-octave 1 --benchmark_filter=^cache/(latency|loaded_latency|read)/ "
        "--benchmark_min_time=0.01",
        "", "--points-per-octave 4 --tlb --loaded-latency --core-to-core"}},
      {"stencil_sweep",
       {cpu_layouts +
            fmt::format("--min 64 --max {} --points-per-octave 1 --benchmark_min_time=0.05", side),
        cpu_layouts + fmt::format("--min 64 --max {}", 2 * side),
        cpu_layouts +
            fmt::format("--min 32 --max {} --points-per-octave 4 --type f32,f64", 2 * side)}},
      // Shorter cases would end before the GPU's power sensor has followed them.
      {"gpu_bench",
       {"--benchmark_min_time=0.1 "
        "--benchmark_filter=gpu/(triad|flops|c2c/triad)/|pinned/engine:copy/bytes:268435456/|"
        "peer/write/engine:copy/access:on/ways:1/.*/device:0/",
        "", "--type f64,f32 --points-per-octave 2 --numa-matrix"}},
      {"stencil_sweep",
       {"--layout gpu --min 1024 --max 1024",
        "--layout gpu --min 128 --max 1024 --points-per-octave 1",
        "--layout gpu --min 64 --max 2048 --points-per-octave 1 --type f32,f64"},
       "gpu_stencil"},
  };
}

}  // namespace

std::string to_string(Preset preset) {
  return std::array{"quick", "standard", "full"}[static_cast<std::size_t>(preset)];
}

int rounds_of(Preset preset) { return std::array{3, 5, 7}[static_cast<std::size_t>(preset)]; }

std::vector<Invocation> invocations(Preset preset, const Json& node) {
  std::vector<Invocation> all;
  for (const Suite& suite : suites(node)) {
    all.push_back({.program = suite.program,
                   .arguments = split(suite.arguments[static_cast<std::size_t>(preset)], " "),
                   .name = suite.name});
  }
  all.push_back(mpi_invocation(preset, node));
  // Rounds give most of the samples; a few repetitions in each keep one hiccup out of the median.
  for (Invocation& invocation : all) {
    invocation.arguments.insert(invocation.arguments.begin(), preset == Preset::quick
                                                                  ? "--benchmark_repetitions=2"
                                                                  : "--benchmark_repetitions=3");
  }
  return all;
}

std::string suite_of_case(const CaseName& name) {
  for (const auto& [prefix, suite] : {std::pair{"membw/", "membw"},
                                      {"cache/", "cache_sweep"},
                                      {"stencil/gpu/", "gpu_stencil"},
                                      {"stencil/", "stencil_sweep"},
                                      {"gpu/", "gpu_bench"},
                                      {"mpi/", "mpi_bench"}}) {
    if (name.text().starts_with(prefix)) return suite;
  }
  return "";
}

}  // namespace nodebench::driver
