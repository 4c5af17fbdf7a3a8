#include "cache/core_to_core.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <random>

#include "common/error.hpp"
#include "common/units.hpp"
#include "harness/inspect.hpp"

namespace nodebench::cache {
namespace {

// A line's address decides which slice of the L3 or directory it passes, so several take turns.
constexpr std::size_t lines = 16;
constexpr std::size_t spacing = 4 * kib + 256;
constexpr std::uint64_t passes_per_line = 128;
constexpr std::int64_t iterations_per_repetition = 8;

/// Each thread waits until the count is its own, odd or even, and raises it by compare-and-swap.
class PingPong : public Workload {
 public:
  explicit PingPong(const Placement& placement)
      : team_(placement), buffer_(lines * spacing, placement) {
    team_.run([this](int thread) {
      if (thread == 0) std::fill_n(buffer_.as<char>(), buffer_.size(), 0);
    });
    play(iterations_per_repetition);  // a core that has just woken is slow
  }

  double run(std::int64_t iterations) override { return play(iterations); }

  Findings verify() override {
    for (std::size_t line = 0; line < lines; ++line) {
      if (count(line) != played_ * passes_per_line) {
        throw Failure("wrong_result", "wrong result: a line did not pass as often as was counted");
      }
    }
    // The lines live in the caches, so where their page lies does not matter.
    return inspect(team_, {});
  }

 private:
  std::atomic_ref<std::uint64_t> count(std::size_t line) const {
    return std::atomic_ref(buffer_.as<std::uint64_t>()[line * spacing / sizeof(std::uint64_t)]);
  }

  void pass_line(std::size_t line, std::uint64_t first, std::uint64_t end) const {
    const std::atomic_ref<std::uint64_t> shared = count(line);
    for (std::uint64_t mine = first; mine < end; mine += 2) {
      std::uint64_t seen = mine;
      while (!shared.compare_exchange_weak(seen, mine + 1, std::memory_order_relaxed)) seen = mine;
    }
  }

  double play(std::int64_t iterations) {
    const std::uint64_t start = played_;
    played_ += iterations;
    return team_.run([this, start](int thread) {
      for (std::uint64_t turn = start; turn < played_; ++turn) {
        for (std::size_t line = 0; line < lines; ++line) {
          pass_line(line, turn * passes_per_line + thread, (turn + 1) * passes_per_line);
        }
      }
    });
  }

  Team team_;
  Buffer buffer_;
  std::uint64_t played_ = 0;
};

/// The nearest thing that two CPUs share, named as in mpi_bench; `node` is across sockets.
constexpr std::array distances{"core", "l3", "numa", "socket", "node"};

std::size_t distance_between(const Cpu& a, const Cpu& b) {
  if (a.package != b.package) return 4;
  if (a.node != b.node) return 3;
  if (a.l3 != b.l3) return 2;
  return a.core == b.core ? 0 : 1;
}

using Pairs = std::vector<std::pair<int, int>>;

std::array<Pairs, distances.size()> pairs_by_distance(const Topology& topology, const IdSet& ids) {
  std::vector<Cpu> cpus;
  for (const int id : ids) cpus.push_back(topology.cpu(id));
  std::array<Pairs, distances.size()> pairs;
  for (auto a = cpus.begin(); a != cpus.end(); ++a) {
    for (auto b = a + 1; b != cpus.end(); ++b)
      pairs[distance_between(*a, *b)].emplace_back(a->id, b->id);
  }
  return pairs;
}

}  // namespace

void add_core_to_core_cases(std::optional<int> most_pairs, const Setup& setup, Plan& plan) {
  const Placement& team = setup.teams.back().placement;
  if (!team.pinned || team.threads < 2) {
    plan.cases.push_back({.name = CaseName("cache/core_to_core"),
                          .skip = Reason{"too_few_cpus", "it needs two pinned threads"}});
    return;
  }
  const int most = most_pairs.value_or(team.threads <= 32 ? 32 * 32 : 32);
  const auto all = pairs_by_distance(setup.topology, team.cpus);
  for (std::size_t distance = 0; distance < distances.size(); ++distance) {
    Pairs sample;
    std::ranges::sample(all[distance], std::back_inserter(sample), most, std::mt19937());
    for (const auto& [from, to] : sample) {
      const Placement placement = place(setup.topology, setup.launch,
                                        {.threads = 2,
                                         .cpus = IdSet{from, to},
                                         .smt = true,
                                         .memory = setup.placement_options.memory,
                                         .pages = Pages::small});
      const Keys keys{{"distance", distances[distance]}, {"from", from}, {"to", to}};
      plan.cases.push_back(
          {.name = CaseName("cache/core_to_core", keys + setup.one_core.keys),
           .placement = placement,
           .dependents = lines * passes_per_line,
           .footprint_bytes = lines * spacing,
           .iterations = iterations_per_repetition,
           .make_workload = [placement] { return std::make_unique<PingPong>(placement); }});
    }
  }
}

}  // namespace nodebench::cache
