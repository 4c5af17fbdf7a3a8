#include "harness/cuda/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace nodebench::cuda {
namespace {

Link pcie_link_of(const Device& device) {
  const auto generation = device.nvml.pcie_generation();
  const auto lanes = device.nvml.pcie_lanes();
  return generation && lanes ? pcie_link(*generation, *lanes) : Link{.name = "PCIe"};
}

}  // namespace

Link pcie_link(unsigned generation, unsigned lanes) {
  constexpr std::array lane_bits{2.5e9 * 8 / 10,   5e9 * 8 / 10,     8e9 * 128 / 130,
                                 16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
  Link link{.name = fmt::format("PCIe {}.0 x{}", generation, lanes)};
  if (generation >= 1 && generation <= lane_bits.size() && lanes > 0) {
    link.peak_bytes_per_second = lane_bits[generation - 1] * lanes / 8;
  }
  return link;
}

// A coherent GPU has a PCI address too, but its data does not go that way.
Link host_link(const Device& device) {
  if (!device.coherent) return pcie_link_of(device);
  return {"NVLink-C2C", device.nvml.c2c_bytes_per_second()};
}

Link peer_link(const Device& device, const Device& peer) {
  const auto ends = device.nvml.nvlink_ends();
  const auto links = std::ranges::count(ends, peer.bus_id) +
                     std::min(std::ranges::count(ends, "switch"),
                              std::ranges::count(peer.nvml.nvlink_ends(), "switch"));
  if (links > 0) {
    const double link_bytes = device.major < 10 ? 25e9 : 50e9;  // NVLink 5 came with Blackwell
    return {fmt::format("NVLink x{}", links), link_bytes * static_cast<double>(links)};
  }
  const Link ours = pcie_link_of(device);
  const Link theirs = pcie_link_of(peer);
  if (!ours.peak_bytes_per_second || !theirs.peak_bytes_per_second) return {.name = "unknown"};
  return ours.peak_bytes_per_second <= theirs.peak_bytes_per_second ? ours : theirs;
}

}  // namespace nodebench::cuda
