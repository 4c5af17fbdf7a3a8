#include <map>

#include "import/importers.hpp"
#include "import/message.hpp"

namespace nodebench::foreign {
namespace {

struct OsuTable : MessageTable {
  std::string_view heading{};  ///< of the columns
  std::string datatype = "mpi_char";
  bool names_no_buffers = false;
  std::optional<std::string> buffers{};  ///< what the user says of them
  double last_size = -1;
};

/// Of "MPI-CUDA Bandwidth Test v7.5".
OsuTable table_of(std::string_view title) {
  static const std::map<std::string, std::string> ours{
      {"latency", "latency"},
      {"bandwidth", "bandwidth"},
      {"bi_directional_bandwidth", "bibandwidth"},
      {"multiple_bandwidth_message_rate", "message_rate"},
      {"put_bandwidth", "put"},
      {"get_bandwidth", "get"},
      {"put_latency", "put_latency"},
      {"get_latency", "get_latency"},
      {"barrier_latency", "barrier"},
      {"allreduce_latency", "allreduce"},
      {"broadcast_latency", "bcast"},
      {"allgather_latency", "allgather"},
      {"all_to_all_personalized_exchange_latency", "alltoall"}};
  OsuTable table;
  std::string name = slug(title.substr(0, title.find(" Test")));
  for (const std::string_view runtime : {"_cuda", "_rocm", "_openacc", "_sycl"}) {
    if (!has(name, runtime)) continue;
    name.erase(name.find(runtime), runtime.size());
    table.keys = {{"memory", "device"}, {"path", "direct"}};
    table.names_no_buffers = true;
  }
  if (name.starts_with("mpi_")) name.erase(0, 4);
  table.is_ours = title.starts_with("MPI") && ours.contains(name);
  table.pattern = table.is_ours ? ours.at(name) : name;
  return table;
}

void read_comment(std::string_view line, OsuTable& table) {
  if (line.starts_with("Size ") || line.starts_with("Avg Latency") || line.starts_with("Overall")) {
    table.heading = line;
    table.last_size = -1;
  } else if (const auto datatype = after(line, "Datatype:")) {
    table.datatype = slug(*datatype);
    table.last_size = -1;
  } else if (line.starts_with("[ pairs:")) {
    table.ranks = 2 * whole_number(word_after(line, ":")).value_or(0);
  } else if (line.starts_with("Synchronization:") && !line.ends_with("MPI_Win_flush")) {
    table.keys.emplace_back("sync", slug(word_after(line, ":")));
  } else if (line.starts_with("Send Buffer on") || line.starts_with("Rank 0 Memory on")) {
    const std::string from = slug(word_after(line, " on "));
    const std::string to = slug(word_after(line.substr(line.rfind(" on")), " on "));
    const std::string memory = from == to ? from : from + "_to_" + to;
    std::erase_if(table.keys, [](const Key& key) { return key.name != "sync"; });
    if (memory != "host") table.keys = Keys{{"memory", memory}, {"path", "direct"}} + table.keys;
    table.names_no_buffers = false;
  } else if (table.last_size >= 0) {
    table.heading = {};  // another program's table may follow
  }
}

void add_figure(OsuTable table, std::optional<double> size, double value, bool is_slowest,
                Source& source) {
  if (table.names_no_buffers && table.buffers) source.used_hints = {"buffers"};
  if (table.names_no_buffers && table.buffers == "host") {
    std::erase_if(table.keys, [](const Key& key) { return key.name != "sync"; });
  }
  const bool is_rate = has(table.heading, "MB/s");
  Row row = is_rate ? bandwidth_row("OSU", table, size.value_or(0), value * 1e6)
                    : latency_row("OSU", table, size, value);
  if (table.is_ours && !is_rate && !is_slowest && !has(table.pattern, "latency")) {
    row.doubts.emplace_back("mean_of_ranks");
    source.warn("mean_of_ranks",
                "OSU's collectives give the mean of the ranks, and mpi_bench the slowest; run OSU "
                "with -f to get that");
  }
  if (table.names_no_buffers && !table.buffers) {
    row.doubts.emplace_back("assumed_device");
    source.warn("assumed_device",
                "OSU does not say where its buffers were, so both are taken as a GPU's; settle "
                "that with `nodebench import --buffers host` or `--buffers device`");
  }
  source.add(std::move(row), {{"datatype", table.datatype}});
}

/// Returns whether the line was a row of the table.
bool read_row(std::string_view line, bool is_last, OsuTable& table, Source& source) {
  const std::vector<std::string> fields = words(line);
  const bool sized = table.heading.starts_with("Size");
  const auto size = sized ? whole_number(fields[0]) : decimal(fields[0], 2);
  if (!size || (sized ? *size <= table.last_size : table.last_size >= 0)) return false;
  if (sized && (fields.size() == 1 ? !is_last : !number(fields[1]))) return false;  // the job's own

  // After the size come the mean and, with -f, the least and the greatest of the ranks.
  const bool is_slowest = table.is_ours && has(table.heading, "Max Latency");
  const std::size_t column = (sized ? 1 : 0) + (is_slowest ? 2 : 0);
  const auto value = column < fields.size() ? decimal(fields[column], 2) : std::nullopt;
  if (!value || (has(table.heading, "Validation") && !has(line, "Pass") && !has(line, "Fail"))) {
    source.cut_at(line);
    return false;
  }
  table.last_size = *size;
  add_figure(table, sized ? size : std::nullopt, *value, is_slowest, source);
  if (has(line, "Fail")) source.fail(source.samples.size() - 1, "OSU's validation failed");
  return true;
}

}  // namespace

Source read_osu(const Lines& lines, const Hints& hints) {
  Source source{.tool = "OSU"};
  std::optional<OsuTable> table;
  std::string_view awaited;  // a title that has no figure yet
  for (const std::string_view& line : lines) {
    if (const auto title = after(line, "# OSU ")) {
      if (!awaited.empty()) source.cut_at(awaited);
      awaited = has(line, " Init ") || has(line, " Hello ") ? "" : line;
      source.version = word_after(line, "Test v");
      table = table_of(*title);
      if (hints.contains("buffers")) table->buffers = hints.at("buffers");
    } else if (const auto comment = after(line, "#"); comment && table) {
      read_comment(*comment, *table);
    } else if (table && (has(table->heading, "MB/s") || has(table->heading, "(us)")) &&
               read_row(line, &line == &lines.back(), *table, source)) {
      awaited = {};
    }
  }
  if (!awaited.empty()) source.cut_at(awaited);
  return source;
}

}  // namespace nodebench::foreign
