
#include "kernels/plain_loops.hpp"

namespace nodebench::kernels {
namespace {

template <Op Operation, class T>
struct PlainLoop {
  static std::uint64_t run(const Arrays& arrays, std::int64_t passes) {
    std::uint64_t sum = 0;
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      sum += plain_pass<Operation, T>(arrays, 0, pass);
      end_pass();
    }
    return sum;
  }
};

}  // namespace

KernelFunction plain_kernel(Op op, Type type) {
  return type == Type::f32 ? instantiate<PlainLoop, float>(op) : instantiate<PlainLoop, double>(op);
}

}  // namespace nodebench::kernels
