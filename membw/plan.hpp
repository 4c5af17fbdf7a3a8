#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/suite.hpp"
#include "kernels/kernels.hpp"
#include "membw/teams.hpp"

namespace nodebench::membw {

struct Options {
  std::vector<Type> types{};            ///< none: the default of each part
  std::optional<std::uint64_t> size{};  ///< of each array
  std::vector<Scope> scopes{};          ///< none: the default of each part

  // The parts. Without any, it is the kernels.
  bool kernels = false;
  bool thread_sweep = false;
  bool numa_matrix = false;
  bool per_domain = false;
  bool peak_flops = false;
  bool roofline = false;
};

Plan plan(const Options& asked, const Setup& setup);

}  // namespace nodebench::membw
