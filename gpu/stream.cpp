#include "gpu/stream.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "common/error.hpp"
#include "gpu/region.hpp"
#include "gpu/runner.hpp"

namespace nodebench::gpu {
namespace {

template <class T>
using Launch = void (*)(const Arrays<T>&, const cuda::Grid&, const cuda::Stream&);

template <class T, Op op>
void launch_pass(const Arrays<T>& arrays, const cuda::Grid& grid, const cuda::Stream& stream) {
  cuda::launch(Streaming<T, op>{arrays}, grid, stream);
}

template <class T>
Launch<T> pass_of(Op op) {
  return [op]<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{&launch_pass<T, ops[Index].op>...}[static_cast<std::size_t>(op)];
  }(std::make_index_sequence<ops.size()>());
}

/// A block for each tile, unless the blocks must add up a sum.
cuda::Grid grid_of(const Stream& stream) {
  cuda::Grid grid = cuda::grid_for(stream.array_bytes / 16 / stream_unroll, stream_threads);
  if (traits_of(stream.op).stores == 0) {
    grid.blocks.x = std::min<unsigned>(grid.blocks.x, 32 * stream.device.multiprocessors);
  }
  return grid;
}

template <class T>
class Streamer : public Workload {
 public:
  Streamer(Stream stream, const Placement& placement)
      : stream_(std::move(stream)),
        pass_(pass_of<T>(stream_.op)),
        grid_(grid_of(stream_)),
        runner_(stream_.device.index, placement) {
    const OpTraits traits = traits_of(stream_.op);
    for (int array = 0; array < traits.arrays(); ++array) {
      const Region& region = regions_.emplace_back(stream_.site, stream_.array_bytes);
      if (array < traits.loads) region.sum(WriteInput<T>{region.as<T>(), array}, elements());
      region.keep_on_host();
    }
    launch();
    runner_.stream().wait();
    // So that only what a timed pass stores can pass.
    if (traits.stores > 0) regions_.back().write_payload(0);
  }

  double run(std::int64_t iterations) override {
    return runner_.time(iterations, [&] { launch(); });
  }

  Findings verify() override {
    const Region& last = regions_.back();
    const T* const a = traits_of(stream_.op).stores > 0 ? last.as<T>() : nullptr;
    const std::uint64_t sum =
        last.sum(CheckStream<T>{stream_.op, a, scalar_of(passes_)}, elements());
    if (a) {
      require_all_right(sum, elements());
    } else if (runner_.take() != passes_ * sum) {
      throw Failure("wrong_result", "verification failed: the sum over the arrays is wrong");
    }
    Findings findings = runner_.findings();
    for (const Region& region : regions_) region.inspect_into(findings);
    return findings;
  }

 private:
  /// It changes, so that what a pass leaves tells which one it was.
  static std::uint64_t scalar_of(std::uint64_t pass) { return 2 + pass % 5; }

  std::uint64_t elements() const { return stream_.array_bytes / sizeof(T); }
  std::uint64_t packs() const { return stream_.array_bytes / sizeof(Pack<T>); }

  /// The inputs come first, then the output. A kernel ignores those that it does not have.
  Arrays<T> arrays_of(std::uint64_t pass) const {
    return {.a = regions_.back().as<Pack<T>>(),
            .b = regions_.front().as<Pack<T>>(),
            .c = regions_[regions_.size() / 2].as<Pack<T>>(),
            .packs = packs(),
            .scalar = static_cast<T>(scalar_of(pass)),
            .total = runner_.total()};
  }

  void launch() { pass_(arrays_of(++passes_), grid_, runner_.stream()); }

  Stream stream_;
  Launch<T> pass_;
  cuda::Grid grid_;
  std::deque<Region> regions_;
  Runner runner_;
  std::uint64_t passes_ = 0;
};

}  // namespace

Case stream_case(CaseName name, const Stream& stream, const Placement& placement) {
  const OpTraits traits = traits_of(stream.op);
  const std::uint64_t footprint = traits.arrays() * stream.array_bytes;
  const std::uint64_t elements = stream.array_bytes / size_of(stream.type);
  return {.name = std::move(name),
          .placement = placement,
          .bytes = static_cast<double>(footprint),
          .flops = static_cast<double>(traits.flops * elements),
          .counters = {{"array_bytes", static_cast<double>(stream.array_bytes)}},
          .footprint_bytes = footprint,
          .host_bytes = stream.site.on_host() ? footprint : 0,
          .make_workload = [stream, placement]() -> std::unique_ptr<Workload> {
            if (stream.type == Type::f32)
              return std::make_unique<Streamer<float>>(stream, placement);
            return std::make_unique<Streamer<double>>(stream, placement);
          }};
}

}  // namespace nodebench::gpu
