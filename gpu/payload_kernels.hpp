#pragma once

// Random data, which no link or memory can compress, as terms for SumOf.

#include <cstdint>

#include "harness/cuda/kernel.hpp"

namespace nodebench::gpu {

/// Word `i` of the payload `seed`, by SplitMix64.
NODEBENCH_HOST_DEVICE std::uint64_t random_word(std::uint64_t seed, std::uint64_t i) {
  std::uint64_t x = ((seed << 48) + i) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

NODEBENCH_HOST_DEVICE std::uint64_t sum_of_halves(std::uint64_t word) {
  return (word >> 32) + (word & 0xffffffff);
}

/// Sums to the same as ReadWords does afterwards.
struct WriteWords {
  std::uint64_t* words;
  std::uint64_t seed;

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t i) const {
    words[i] = random_word(seed, i);
    return sum_of_halves(words[i]);
  }
};

struct ReadWords {
  const std::uint64_t* words;

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t i) const {
    return sum_of_halves(words[i]);
  }
};

struct MatchWords {
  const std::uint64_t* words;
  std::uint64_t seed;

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t i) const {
    return words[i] == random_word(seed, i) ? 1 : 0;
  }
};

}  // namespace nodebench::gpu
