#include "gpu/cache_kernels.hpp"
#include "gpu/compute_kernels.hpp"
#include "gpu/stream_kernels.hpp"
#include "harness/cuda/kernel_entry.hpp"

using namespace nodebench::gpu;
using nodebench::ops;

namespace {

// Taking its address compiles a kernel.
template <class T, std::size_t... Index>
constexpr auto streaming_kernels(std::index_sequence<Index...> /*rows*/) {
  return std::array{&nodebench::cuda::entry_of<Streaming<T, ops[Index].op>>...};
}

}  // namespace

extern const auto float_kernels = streaming_kernels<float>(std::make_index_sequence<ops.size()>());
extern const auto double_kernels =
    streaming_kernels<double>(std::make_index_sequence<ops.size()>());

NODEBENCH_KERNEL(SumOf<WriteInput<float>>);
NODEBENCH_KERNEL(SumOf<WriteInput<double>>);
NODEBENCH_KERNEL(SumOf<CheckStream<float>>);
NODEBENCH_KERNEL(SumOf<CheckStream<double>>);
NODEBENCH_KERNEL(Rotate<float>);
NODEBENCH_KERNEL(Rotate<double>);
NODEBENCH_KERNEL(SumOf<WriteWords>);
NODEBENCH_KERNEL(SumOf<ReadWords>);
NODEBENCH_KERNEL(SumOf<MatchWords>);
NODEBENCH_KERNEL(SumOf<Chain>);
NODEBENCH_KERNEL(Reread<true>);
NODEBENCH_KERNEL(Reread<false>);
NODEBENCH_KERNEL(Chase);
NODEBENCH_KERNEL(CountLaunch);
