
#include <algorithm>
#include <cctype>
#include <cmath>

#include "common/text.hpp"
#include "import/importers.hpp"
#include "import/stream_kernel.hpp"

namespace nodebench::foreign {
namespace {

/// Of "MB", "MiBytes/sec", "GB/s" or "mbytes_per_sec"; 0 of anything else.
double unit_bytes(std::string_view unit) {
  const std::string name = lower_case(unit);
  const std::size_t power = name.empty() ? std::string::npos : std::string("kmgt").find(name[0]);
  if (power == std::string::npos) return 0;
  return std::pow(name[1] == 'i' ? 1024 : 1000, power + 1);
}

/// "268.4 MB" is rounded, most likely from a power of two.
double array_bytes(const std::vector<std::string>& size) {
  const double unit = size.size() > 1 ? unit_bytes(size[1]) : 0;
  const double bytes = unit > 0 ? number(size[0]).value_or(0) * unit : 0;
  const double power = std::exp2(std::round(std::log2(bytes)));
  return std::abs(bytes - power) <= unit / 20 ? power : bytes;
}

bool is_verdict(std::string_view line) {
  return line.starts_with("Validation failed") || line.starts_with("FAILED validation");
}

struct Run {
  StreamRun stream{};
  std::string model{};
  std::string device{};
  double unit = 0;  ///< of the rates, once the table has begun
  bool is_csv = false;
  std::size_t first = 0;  ///< of its samples
  std::optional<std::size_t> dot{};
  std::string_view unfinished{};  ///< the last line of a table that has Copy but no Dot yet
  std::string_view wrong_arrays{};
  std::string_view wrong_sum{};
};

void read_setting(std::string_view line, Run& run) {
  if (const auto model = after(line, "Implementation:")) run.model = *model;
  if (const auto precision = after(line, "Precision:")) run.stream.is_float = precision == "float";
  if (const auto size = after(line, "Array size:"))
    run.stream.array_bytes = array_bytes(words(*size));
  if (line.starts_with("Using ") && std::isupper(static_cast<unsigned char>(line[6])) != 0 &&
      has(line, " device")) {
    run.device = trim(line.substr(std::min(line.find(" device") + 8, line.size())));
  }
  if (is_verdict(line)) (has(line, " sum") ? run.wrong_sum : run.wrong_arrays) = line;
}

/// The verdicts go to stderr, so they may stand on either side of the table.
void finish(Run& run, Source& source) {
  // GPU-STREAM had no Dot before version 3.
  const bool has_dot = !source.version.starts_with("1.") && !source.version.starts_with("2.");
  if (has_dot && !run.unfinished.empty()) source.cut_at(run.unfinished);
  if (!run.wrong_arrays.empty()) source.fail(run.first, run.wrong_arrays);
  if (!run.wrong_sum.empty() && run.dot)
    source.samples[*run.dot].row.error = excerpt(run.wrong_sum);
  run = {.first = source.samples.size()};
}

bool ran_on_gpu(const Run& run, const Hints& hints, Source& source) {
  if (const auto processor = source.take(hints, "processor")) return processor == "gpu";
  if (!run.device.empty()) {
    return std::ranges::none_of(words("CPU Xeon EPYC Ryzen Core(TM) pthread cpu-"),
                                [&](const std::string& word) { return has(run.device, word); });
  }
  if (run.model == "CUDA" || run.model == "HIP") return true;
  if (run.model != "TBB" && run.model != "Serial") {
    source.warn("assumed_cpu",
                "BabelStream names no device, so its figures are taken as the CPUs'; settle "
                "that with `nodebench import --processor cpu` or `--processor gpu`");
  }
  return false;
}

void read_kernel(std::string_view line, Run& run, const Hints& hints, Source& source) {
  // The kernel, its rate, and its least, greatest and mean time; --csv has three more before the
  // rate.
  const std::vector<std::string> fields = split(line, " ,");
  const std::vector<std::string> kernels = words("Copy Mul Add Triad Dot Nstream");
  if (fields.empty() || std::ranges::find(kernels, fields[0]) == kernels.end()) return;
  if (fields.size() > 1 && !number(fields[1])) return;  // the job's own
  const std::size_t rate = run.is_csv ? 4 : 1;
  if (fields.size() != rate + 4 || !number(fields[rate]) || !number(fields[rate + 1])) {
    source.cut_at(line);
    return;
  }
  if (run.is_csv) {
    run.stream.array_bytes = number(fields[2]).value_or(0) * number(fields[3]).value_or(0);
    run.stream.is_float = fields[3] == "4";
  }
  run.stream.on_gpu = ran_on_gpu(run, hints, source);
  run.stream.settings = {{"model", slug(run.model)}, {"gpu", slug(run.device)}};
  if (run.stream.on_gpu && !run.device.empty()) source.gpus = {run.device};
  add_stream_kernel(source, hints, run.stream, fields[0], *number(fields[rate]) * run.unit,
                    *number(fields[rate + 1]));
  if (fields[0] == "Copy" || !run.unfinished.empty()) run.unfinished = line;
  if (fields[0] == "Dot") {
    run.dot = source.samples.size() - 1;
    run.unfinished = {};
  }
}

}  // namespace

Source read_babelstream(const Lines& lines, const Hints& hints) {
  Source source{.tool = "BabelStream"};
  Run run;
  std::string_view awaited;  // the last line of a run that has no figure yet
  std::string_view previous;
  for (const std::string_view line : lines) {
    const std::size_t known = source.samples.size();
    const bool opens = line == "BabelStream" || line == "GPU-STREAM";
    const auto version = after(line, "Version:");
    if (version && (previous == "BabelStream" || previous == "GPU-STREAM")) {
      if (!awaited.empty()) source.cut_at(awaited);
      source.version = *version;
      awaited = line;
    }
    // With --csv, only the device and the verdicts come before the table.
    const bool opens_csv =
        line.starts_with("Using ") || is_verdict(line) || line.starts_with("function,");
    if (opens || (run.is_csv && opens_csv)) finish(run, source);
    read_setting(line, run);
    if (line.starts_with("Function ") && has(line, "Min (sec)")) {
      run.unit = unit_bytes(word_after(line, "Function"));
    } else if (const auto unit = after(line, "function,num_times,n_elements,sizeof,max_")) {
      run.unit = unit_bytes(*unit);
      run.is_csv = true;
    } else if (run.unit > 0) {
      read_kernel(line, run, hints, source);
    }
    if (!awaited.empty()) awaited = source.samples.size() > known ? "" : line;
    previous = line;
  }
  finish(run, source);
  if (!awaited.empty()) source.cut_at(awaited);
  return source;
}

}  // namespace nodebench::foreign
