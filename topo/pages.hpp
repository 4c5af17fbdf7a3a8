#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "topo/buffer.hpp"

namespace nodebench {

/// The share of a buffer's written pages on each NUMA node, from an even sample of them. Empty
/// where the kernel does not tell.
std::map<int, double> node_shares(const Buffer& buffer);

/// The share of the buffers' written memory that lies in huge pages.
double huge_page_share(const std::vector<const Buffer*>& buffers);

}  // namespace nodebench
