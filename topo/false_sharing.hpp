#pragma once

#include <cstddef>

namespace nodebench {

/// Data this far apart never share a cache line. A64FX's lines are the longest.
inline constexpr std::size_t longest_line_bytes = 256;

}  // namespace nodebench
