#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "harness/case.hpp"
#include "kernels/kernels.hpp"

namespace nodebench::kernels {

/// One streaming kernel over arrays that the threads divide evenly.
struct Stream {
  Op op = Op::triad;
  Type type = Type::f64;
  Stores stores = Stores::regular;
  Isa isa = Isa::compiler;
  std::uint64_t array_bytes = 0;  ///< rounded down to whole elements
};

Case stream_case(CaseName name, const Stream& stream, const Placement& placement);

/// For buffers of which each thread has its own, and that add up to `footprint`.
/// Rounding a slice up to a huge page costs little while that is 2 MiB. Larger ones (512 MiB with
/// 64 KiB pages) are used only where they would be for one buffer that all the threads share.
Placement slice_placement(Placement placement, std::uint64_t footprint);

/// Runs `function` and holds it to what `stream.op` must compute.
std::unique_ptr<Workload> make_stream_workload(const Stream& stream, const Placement& placement,
                                               KernelFunction function);

}  // namespace nodebench::kernels
