#include "kernels/chain.hpp"
#include "common/error.hpp"

#include <algorithm>
#include <random>

namespace nodebench::kernels {
namespace {

/// The cycle crosses the memory so many times, taking one line of each block of so many. A
/// prefetcher that fetches a line's neighbours would otherwise fetch what is needed soon after.
constexpr std::size_t passes = 4;

}  // namespace

Chain::Chain(void* memory, const ChainShape& shape)
    : memory_(static_cast<char*>(memory)), shape_(shape) {
  shuffle();
  position_ = &line(line(0).visited);
  for (std::size_t k = 0; k < shape.lines; ++k) {
    line(line(k).visited).next = k + 1 < shape.lines ? &line(line(k + 1).visited) : position_;
  }
}

// The order is kept in the lines themselves, so the footprint is all the memory that this needs.
void Chain::shuffle() const {
  std::mt19937_64 random(shape_.lines);
  const std::size_t window_blocks = std::max<std::size_t>(shape_.window / passes, 1);
  std::size_t k = 0;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    std::size_t window_start = k;
    for (std::size_t block = 0; block * passes < shape_.lines; ++block) {
      if (block % window_blocks == 0) window_start = k;
      const std::size_t turn = (block * block * 0x9e3779b97f4a7c15) >> 32;
      const std::size_t index = block * passes + (pass + turn) % passes;
      if (index >= shape_.lines) continue;
      line(k) = {nullptr, index};
      std::uniform_int_distribution<std::size_t> earlier(window_start, k);
      std::swap(line(k++).visited, line(earlier(random)).visited);
    }
  }
}

void Chain::follow(std::uint64_t loads) {
  const Line* position = position_;
#pragma GCC unroll 16
  for (std::uint64_t i = 0; i < loads; ++i) position = position->next;
  position_ = position;
  loads_ += loads;
}

void Chain::verify() const {
  if (position_ != &line(line(loads_ % shape_.lines).visited)) {
    throw Failure("wrong_result", "wrong result: the pointer chase ended on the wrong line");
  }
}

Chain::Line& Chain::line(std::size_t index) const {
  const std::size_t offset = (index * shape_.line_bytes) & (shape_.spacing - 1);
  return *reinterpret_cast<Line*>(memory_ + index * shape_.spacing + offset);
}

}  // namespace nodebench::kernels
