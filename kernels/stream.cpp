#include "kernels/stream.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <vector>

#include "common/error.hpp"
#include "common/units.hpp"
#include "harness/inspect.hpp"

namespace nodebench::kernels {
namespace {

/// One thread's part of all the arrays, in a buffer of its own.
struct Slice {
  Buffer buffer;
  Arrays arrays{};
  std::uint64_t first = 0;  ///< the position of its first element in the whole array
  std::uint64_t sum = 0;    ///< what the latest run returned
};

/// Random whole numbers, small enough that every result is exact and can be compared with ==. No
/// kernel writes its inputs, so they neither overflow nor decay.
template <class T>
T input_value(Op op, int array, std::uint64_t position) {
  constexpr int digits = std::numeric_limits<T>::digits;
  constexpr int dot_bits = (digits - std::countr_zero(dot_block)) / 2;
  std::uint64_t hash = (2 * position + array + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
  const int bits = op == Op::dot ? dot_bits : digits - 3;
  return static_cast<T>(static_cast<std::int64_t>(hash >> (64 - bits) | 1));
}

template <class T>
std::uint32_t word_sum(T value) {
  std::uint32_t sum = 0;
  for (const auto word : std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value))
    sum += word;
  return sum;
}

template <class T>
class StreamWorkload : public Workload {
 public:
  StreamWorkload(const Stream& stream, const Placement& placement, KernelFunction function)
      : kernel_(traits_of(stream.op)), function_(function), team_(placement) {
    const std::uint64_t elements = stream.array_bytes / sizeof(T);

    // Slices are cut at multiples of 1 KiB, so that only the last has a remainder for plain loops.
    const auto start = [&](int thread) {
      constexpr std::uint64_t grain = kib / sizeof(T);
      return thread == team_.size() ? elements : elements / grain * thread / team_.size() * grain;
    };
    const auto count = [&](int thread) { return start(thread + 1) - start(thread); };
    std::vector<std::size_t> sizes(team_.size());
    for (int thread = 0; thread < team_.size(); ++thread)
      sizes[thread] = stride(count(thread)) * kernel_.arrays() * sizeof(T);
    for (int thread = 0; Buffer & buffer : Buffer::slices(sizes, placement)) {
      slices_.push_back({std::move(buffer), {.elements = count(thread)}, start(thread)});
      shares_.push_back(count(thread++));
    }
    team_.run([this](int thread) { first_touch(slices_[thread]); });
  }

  double run(std::int64_t iterations) override {
    passes_ = iterations;
    return team_.run_shares(
        [this](int thread) {
          Slice& slice = slices_[thread];
          slice.sum = function_(slice.arrays, passes_);
        },
        shares_);
  }

  Findings verify() override {
    team_.run([this](int thread) { check(slices_[thread]); });
    std::vector<OwnedBuffer> buffers;
    buffers.reserve(slices_.size());
    for (int thread = 0; thread < team_.size(); ++thread) {
      buffers.push_back({&slices_[thread].buffer, thread});
    }
    return inspect(team_, buffers);
  }

 private:
  /// Arrays start a whole number of 4 KiB apart, so that no load follows a store with the same low
  /// address bits, which many cores take for a dependency.
  static std::size_t stride(std::size_t elements) {
    return round_up(elements, 4 * kib / sizeof(T));
  }

  void first_touch(Slice& slice) const {
    const std::size_t count = slice.arrays.elements;
    const auto array = [&](int index) { return slice.buffer.as<T>() + index * stride(count); };
    for (int input = 0; input < kernel_.loads; ++input) {
      T* values = array(input);
      for (std::size_t i = 0; i < count; ++i) {
        values[i] = input_value<T>(kernel_.op, input, slice.first + i);
      }
      (input == 0 ? slice.arrays.b : slice.arrays.c) = values;
    }
    if (kernel_.stores == 0) return;
    slice.arrays.a = array(kernel_.loads);
    std::fill_n(array(kernel_.loads), count, T{-1});  // no kernel's result
  }

  /// The expected values come from the generator, not from memory, so damaged inputs show too.
  void check(const Slice& slice) const {
    const Op op = kernel_.op;
    const T s = scalar_of<T>(passes_ - 1);
    const T* a = static_cast<const T*>(slice.arrays.a);
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < slice.arrays.elements; ++i) {
      const T b = input_value<T>(op, 0, slice.first + i);
      const T c = kernel_.loads > 1 ? input_value<T>(op, 1, slice.first + i) : 0;
      if (!a) {
        sum += op == Op::dot ? static_cast<std::int64_t>(b * c) : word_sum(b);
      } else if (a[i] != result_of(op, b, c, s)) {
        throw Failure("wrong_result", fmt::format("wrong result: element {} is {} instead of {}",
                                                  slice.first + i, a[i], result_of(op, b, c, s)));
      }
    }
    const std::uint64_t difference = slice.sum - sum * passes_;
    if ((op == Op::read ? static_cast<std::uint32_t>(difference) : difference) != 0) {
      throw Failure("wrong_result",
                    fmt::format("wrong result: the sum of elements {} to {} is off", slice.first,
                                slice.first + slice.arrays.elements - 1));
    }
  }

  OpTraits kernel_;
  KernelFunction function_;
  Team team_;
  std::vector<Slice> slices_;
  std::vector<std::size_t> shares_;
  std::int64_t passes_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_stream_workload(const Stream& stream, const Placement& placement,
                                               KernelFunction function) {
  if (stream.type == Type::f32) {
    return std::make_unique<StreamWorkload<float>>(stream, placement, function);
  }
  return std::make_unique<StreamWorkload<double>>(stream, placement, function);
}

Case stream_case(CaseName name, const Stream& stream, const Placement& placement) {
  const OpTraits& kernel = traits_of(stream.op);
  const std::uint64_t element_bytes = size_of(stream.type);
  const std::uint64_t elements = stream.array_bytes / element_bytes;
  const auto array_bytes = static_cast<double>(elements * element_bytes);
  Case c{.name = std::move(name),
         .placement = placement,
         .bytes = array_bytes * kernel.arrays(),
         .flops = static_cast<double>(elements) * kernel.flops,
         .counters = {{"array_bytes", array_bytes}},
         .footprint_bytes = elements * element_bytes * kernel.arrays(),
         .make_workload = [stream, placement] {
           return make_stream_workload(
               stream, placement,
               kernel_function(stream.op, stream.type, stream.stores, stream.isa));
         }};
  if (stream.array_bytes < kib * placement.threads) {
    c.skip =
        Reason{"too_small",
               "under 1 KiB of each array for each thread, which would time the loop's overhead"};
  } else if (stream.stores == Stores::streaming && stream.isa == Isa::compiler) {
    c.skip = Reason{"unsupported", "the plain loops of --isa compiler have no streaming stores"};
  }
  return c;
}

}  // namespace nodebench::kernels
