#pragma once

#include <string>
#include <string_view>

#include "import/source.hpp"

namespace nodebench::foreign {

/// How STREAM or BabelStream ran. Zero is unknown.
struct StreamRun {
  double array_bytes = 0;
  bool is_float = false;
  double threads = 0;
  bool on_gpu = false;
  Keys keys{};  ///< for the end of each name
  Keys settings{};
};

/// Adds a line of either tool's table: both count useful bytes as we do, over their best time.
void add_stream_kernel(Source& source, const Hints& hints, const StreamRun& run,
                       std::string_view kernel, double bytes_per_second, double best_seconds);

}  // namespace nodebench::foreign
