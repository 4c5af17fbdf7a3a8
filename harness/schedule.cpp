#include "harness/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>

#include "common/progress.hpp"

namespace nodebench {
namespace {

/// The cases cannot all hold their memory at once, so each repetition builds its case anew. As in
/// Google Benchmark, the later ones take the count of iterations that the first one found.
Measurement measure_one_repetition(const Case& c, Effort effort, const Row* first, World& world) {
  effort.repetitions = 1;
  if (first == nullptr || effort.on(c).iterations) return measure(c, effort, world);
  effort.iterations = first->iterations;
  effort.repetitions = 2;  // one warms the caches, as the search for that count did
  Measurement measured = measure(c, effort, world);
  measured.rows = {measured.rows.back()};
  return measured;
}

}  // namespace

void measure_all(const std::vector<Case>& cases, const Effort& effort, bool interleave,
                 World& world, const Record& record) {
  std::vector<const Case*> turns;
  for (const Case& c : cases) {
    if (!c.skip) turns.insert(turns.end(), interleave ? effort.on(c).repetitions : 1, &c);
  }
  if (interleave) {
    const auto seed = static_cast<unsigned>(world.max(std::random_device()()));
    std::ranges::shuffle(turns, std::mt19937(seed));
  }

  const auto progress = [&](const std::string& text) {
    if (world.rank() == 0) show_progress(text);
  };
  std::map<const Case*, Row> latest;
  int started = 0;
  for (const Case* c : turns) {
    ++started;
    const Row* earlier = latest.contains(c) ? &latest.at(c) : nullptr;
    if (earlier && earlier->error) continue;
    progress(fmt::format("[{}/{}] {}", started, turns.size(), c->name));
    const Measurement measured = interleave ? measure_one_repetition(*c, effort, earlier, world)
                                            : measure(*c, effort, world);
    progress("");
    latest[c] = measured.rows.back();
    record(measured);
  }
}

}  // namespace nodebench
