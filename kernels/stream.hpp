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

/// Runs `function` and holds it to what `stream.op` must compute.
std::unique_ptr<Workload> make_stream_workload(const Stream& stream, const Placement& placement,
                                               KernelFunction function);

}  // namespace nodebench::kernels
