#include <numeric>
#include "membw/flops.hpp"

namespace nodebench::membw {
namespace {

template <class T>
std::uint64_t plain_flops_loop(const Arrays& arrays, int fmas, std::int64_t passes) {
  constexpr std::size_t chains = 384 / sizeof(T);
  const T* values = static_cast<const T*>(arrays.b);
  const T one = opaque_one<T>();
  const std::size_t block = flops_block / (fmas + 2) * chains;
  std::uint64_t total = 0;
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    for (std::size_t first = 0; first < arrays.elements; first += block) {
      std::array<T, chains> sums{};
      for (std::size_t i = first; i < std::min(arrays.elements, first + block); i += chains) {
        for (std::size_t chain = 0; chain < chains; ++chain)
          sums[chain] = sums[chain] * one + values[i + chain];
        for (int fma = 1; fma < fmas; ++fma) {
          for (T& sum : sums) sum = sum * one + one;
        }
      }
      total += static_cast<std::uint64_t>(std::accumulate(sums.begin(), sums.end(), T{}));
    }
    kernels::end_pass();
  }
  return total;
}

}  // namespace

FlopsFunction plain_flops(Type type) {
  return type == Type::f32 ? plain_flops_loop<float> : plain_flops_loop<double>;
}

}  // namespace nodebench::membw
