#pragma once

#include <optional>
#include <string>

#include "stencil/options.hpp"

namespace nodebench::stencil {

struct Decomposition {
  Extent extent{};  ///< of the whole domain
  RankGrid ranks{};
  std::optional<std::string> obstacle{};  ///< why the ranks cannot divide this domain
};

/// Applies --cart-dims and --scaling to one size. Throws UsageError if they do not suit `ranks`.
Decomposition decompose(const Options& options, const Extent& size, int ranks, Axis slow);

}  // namespace nodebench::stencil
