#include "cache/chain.hpp"

#include <algorithm>
#include <random>

namespace nodebench::cache {

Chain::Chain(void* memory, std::size_t lines, std::size_t line_bytes)
    : memory_(static_cast<char*>(memory)), lines_(lines), line_bytes_(line_bytes) {
  // The order is kept in the lines themselves, so the footprint is all the memory that this needs.
  std::mt19937_64 random(lines);
  for (std::size_t k = 0; k < lines; ++k) {
    line(k) = {nullptr, k};
    std::swap(line(k).visited,
              line(std::uniform_int_distribution<std::size_t>(0, k)(random)).visited);
  }
  position_ = &line(line(0).visited);
  for (std::size_t k = 0; k < lines; ++k) {
    line(line(k).visited).next = k + 1 < lines ? &line(line(k + 1).visited) : position_;
  }
}

void Chain::follow(std::uint64_t loads) {
  const Line* position = position_;
#pragma GCC unroll 16
  for (std::uint64_t i = 0; i < loads; ++i) position = position->next;
  position_ = position;
  loads_ += loads;
}

bool Chain::is_on_course() const { return position_ == &line(line(loads_ % lines_).visited); }

Chain::Line& Chain::line(std::size_t index) const {
  return *reinterpret_cast<Line*>(memory_ + index * line_bytes_);
}

}  // namespace nodebench::cache
