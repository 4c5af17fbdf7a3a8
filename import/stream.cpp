#include "import/importers.hpp"
#include "import/stream_kernel.hpp"

namespace nodebench::foreign {
namespace {

void read_setting(std::string_view line, StreamRun& run, const Hints& hints, Source& source) {
  if (line.starts_with("This system uses")) run.is_float = word_after(line, "uses") == "4";
  if (line.starts_with("Array size =") || line.starts_with("Total Aggregate Array size =")) {
    run.array_bytes = whole_number(word_after(line, "=")).value_or(0) * (run.is_float ? 4 : 8);
  }
  if (line.starts_with("Number of Threads") && run.keys.empty()) {
    run.threads = whole_number(word_after(line, "=")).value_or(0);
  }
  if (line.starts_with("Data is distributed across")) {
    run.keys = {{"ranks", slug(word_after(line, "across"))}, {"hosts", untold}};
    if (!hints.contains("hosts")) {
      source.warn("may_span_nodes",
                  "STREAM ran on MPI ranks, so its figures are one node's only if they shared one; "
                  "say how many with `nodebench import --hosts N`");
    }
  }
  // The thread count comes between the array size and this line.
  if (line.starts_with("Your clock granularity") && run.array_bytes > 0 && run.threads == 0 &&
      run.keys.empty()) {
    run.threads = 1;
    source.warn("no_threads",
                "STREAM names no threads, so it was built without OpenMP: its figures are one "
                "core's, not the node's");
  }
}

/// Whether the line is a kernel's.
bool read_kernel(std::string_view line, const StreamRun& run, const Hints& hints, Source& source) {
  const std::string_view kernel = line.substr(0, line.find(':'));
  if (kernel != "Copy" && kernel != "Scale" && kernel != "Add" && kernel != "Triad") return false;
  // Rate in 10^6 B/s, then the mean, least and greatest time.
  const std::vector<std::string> fields = words(line.substr(kernel.size() + 1));
  if (fields.size() == 4 && number(fields[0]) && number(fields[2])) {
    add_stream_kernel(source, hints, run, kernel, *number(fields[0]) * 1e6, *number(fields[2]));
  } else {
    source.cut_at(line);
  }
  return true;
}

}  // namespace

Source read_stream(const Lines& lines, const Hints& hints) {
  Source source{.tool = "STREAM"};
  StreamRun run;
  std::string_view awaited;  // the last line of a run that has no verdict yet
  std::size_t table = 0;
  bool in_table = false;
  for (const std::string_view line : lines) {
    if (line.starts_with("STREAM version") || line.starts_with("STREAM Version")) {
      if (!awaited.empty()) source.cut_at(awaited);
      source.version = word_after(line, "Revision:");
      run = {};
      table = source.samples.size();
      awaited = line;
    } else if (line.starts_with("Function") && has(line, "Rate") && has(line, "MB/s")) {
      table = source.samples.size();
      in_table = true;
    } else if (line.starts_with("Solution Validates") || line.starts_with("Failed Validation")) {
      if (line.starts_with("Failed")) source.fail(table, line);
      table = source.samples.size();
      awaited = {};
      in_table = false;
    } else if (in_table && has(line, ":")) {
      if (read_kernel(line, run, hints, source) && !awaited.empty()) awaited = line;
    } else {
      read_setting(line, run, hints, source);
    }
  }
  if (!awaited.empty()) source.cut_at(awaited);
  return source;
}

}  // namespace nodebench::foreign
