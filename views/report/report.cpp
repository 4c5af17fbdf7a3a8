#include "views/report/report.hpp"

#include <fmt/format.h>

#include "views/report/chart.hpp"
#include "views/report/frame.hpp"
#include "views/report/tables.hpp"

namespace nodebench::report {
namespace {

/// The charts that charts.json lists under its id, then its text. With neither it is left out.
struct Section {
  const char* id;
  const char* title;
  Html (*text)(const Input&) = nullptr;
};

// clang-format off
const std::vector<Section> sections{
  {"headlines", "Headlines", headline_table},
  {"warnings", "Warnings", warning_tables},
  {"setup", "Differences in set-up", setup_table},
  {"caches", "Caches", [](const Input& in) { return cache_level_table(in) + findings(in, {tlb_reach}); }},
  {"memory", "Memory", [](const Input& in) { return findings(in, {thread_scaling, loaded_latency, slow_domains}); }},
  {"topology", "NUMA nodes and cores", [](const Input& in) { return findings(in, {numa_matrix, core_to_core}); }},
  {"mpi", "MPI"},
  {"gpu", "GPU"},
  {"stencil", "Stencil"},
  {"roofline", "Roofline", [](const Input& in) { return findings(in, {roofline}); }},
  {"cases", "Every case", case_table},
};
// clang-format on

std::string title_of(const std::vector<std::string>& names) {
  if (names.size() > 4) return fmt::format("{} and {} other machines", names[0], names.size() - 1);
  return fmt::format("{}", fmt::join(names, " · "));
}

}  // namespace

std::string format_report(const std::vector<Operand>& machines, const std::string& title) {
  const Input input(machines);
  Frame frame;
  for (const Section& section : sections) {
    frame.add_section(section.id, section.title, figures_of(section.id, input),
                      section.text ? section.text(input) : Html{});
  }
  return frame.page(title.empty() ? title_of(input.comparison.names) : title, machine_table(input),
                    "A point is a median; its band or whisker runs from the least to the greatest "
                    "round, or repetition of a single run.");
}

}  // namespace nodebench::report
