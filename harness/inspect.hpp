#pragma once

#include <optional>
#include <vector>

#include "harness/case.hpp"
#include "topo/buffer.hpp"
#include "topo/team.hpp"

namespace nodebench {

struct OwnedBuffer {
  const Buffer* buffer;
  std::optional<int> thread{};  ///< none: the whole team shares it evenly
};

/// Where the threads ran and the pages landed, as the counters `huge_page_share` and
/// `placed_page_share` and as warnings. Throws if pages lie outside the nodes they were bound to.
Findings inspect(const Team& team, const std::vector<OwnedBuffer>& buffers);

}  // namespace nodebench
