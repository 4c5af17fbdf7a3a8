#include "gpu/cache_kernels.hpp"
#include "gpu/compute_kernels.hpp"
#include "gpu/stream_kernels.hpp"
#include "harness/cuda/kernel_entry.hpp"

using namespace nodebench::gpu;
using nodebench::Op;

#define KERNELS_OF_TYPE(T)                   \
  NODEBENCH_KERNEL(Streaming<T, Op::copy>);  \
  NODEBENCH_KERNEL(Streaming<T, Op::scale>); \
  NODEBENCH_KERNEL(Streaming<T, Op::add>);   \
  NODEBENCH_KERNEL(Streaming<T, Op::triad>); \
  NODEBENCH_KERNEL(Streaming<T, Op::write>); \
  NODEBENCH_KERNEL(Streaming<T, Op::read>);  \
  NODEBENCH_KERNEL(Streaming<T, Op::dot>);   \
  NODEBENCH_KERNEL(SumOf<WriteInput<T>>);    \
  NODEBENCH_KERNEL(SumOf<CheckStream<T>>);   \
  NODEBENCH_KERNEL(Rotate<T>)

KERNELS_OF_TYPE(float);
KERNELS_OF_TYPE(double);
NODEBENCH_KERNEL(SumOf<WriteWords>);
NODEBENCH_KERNEL(SumOf<ReadWords>);
NODEBENCH_KERNEL(SumOf<MatchWords>);
NODEBENCH_KERNEL(SumOf<Chain>);
NODEBENCH_KERNEL(Reread<true>);
NODEBENCH_KERNEL(Reread<false>);
NODEBENCH_KERNEL(Chase);
NODEBENCH_KERNEL(CountLaunch);
