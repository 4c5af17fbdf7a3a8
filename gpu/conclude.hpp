#pragma once

#include <string>
#include <vector>

#include "common/error.hpp"
#include "harness/cuda/device.hpp"
#include "results/figure.hpp"

namespace nodebench::gpu {

/// A line for each GPU and for each link, with its peak.
std::string format_hardware(const std::vector<cuda::Device>& devices);

/// The figures that read best as tables: C2C, NUMA nodes, pairs of GPUs, and the parts of transfers
/// that ran at once.
std::string format_matrices(const std::vector<Figure>& figures);

/// A rate above the peak of its link or memory did not all come from there.
std::vector<Warning> warn_above_peak(const std::vector<Figure>& figures);

}  // namespace nodebench::gpu
