#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/source.hpp"

namespace nodebench::foreign {

/// A table of OSU or IMB.
struct MessageTable {
  std::string pattern;  ///< a case of mpi_bench, or the tool's own name for what we do not measure
  bool is_ours = false;
  double ranks = 0;  ///< 0 is unknown
  Keys keys{};       ///< for the end of each name
};

/// A barrier has no size.
CaseName message_name(std::string_view tool, const MessageTable& table,
                      std::optional<double> bytes);

// Both give the time of one iteration as mpi_bench defines it.

Row latency_row(std::string_view tool, const MessageTable& table, std::optional<double> bytes,
                double microseconds);
Row bandwidth_row(std::string_view tool, const MessageTable& table, double bytes,
                  double bytes_per_second);

}  // namespace nodebench::foreign
