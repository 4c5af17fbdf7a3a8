#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/suite.hpp"
#include "membw/kernels.hpp"

namespace nodebench::membw {

/// Which threads measure: all, those of one socket, or one.
enum class Scope { node, socket, core };

struct Options {
  std::vector<Type> types{Type::f64};
  std::optional<std::uint64_t> size{};  ///< of each array
  std::vector<Scope> scopes{Scope::node};
};

Plan plan(const Options& options, const Setup& setup);

/// The cache that data must outgrow before these CPUs fetch it from memory. Where the topology has
/// no caches, this is a stated default and `warnings` says so.
std::uint64_t cache_in_use(const Topology& topology, const IdList& cpus,
                           std::vector<Warning>& warnings);

}  // namespace nodebench::membw
