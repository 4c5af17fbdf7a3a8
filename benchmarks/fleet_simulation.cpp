// fleet_simulation [FLEETS]: how often `nodebench fleet` accuses a healthy node, and how often it
// finds one with a slow part, in seeded fleets of four-GPU nodes. Exits 1 if a target is missed.

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "analysis/fleet/fleet.hpp"
#include "common/flags.hpp"
#include "driver/manifests.hpp"

namespace nodebench {
namespace {

/// Four GPUs with twelve links between them, and two sockets of four NUMA nodes.
int parts_of(const HeadlineKind& kind) {
  if (kind.is_occasional) return kind.key == "memory.triad.numa" ? 8 : 0;
  if (kind.parts.size() == 2) return 12;
  if (kind.parts.empty()) return 1;
  return kind.reach == Reach::gpu ? 4 : 2;
}

class Simulation {
 public:
  Simulation(int nodes, double noise, std::size_t headlines) : chance_(nodes), noise_(1, noise) {
    kinds_.resize(std::min(headlines, kinds_.size()));
    fleet::Node node;
    for (const HeadlineKind& kind : kinds_) {
      for (int part = 0; part < parts_of(kind); ++part) {
        node.headlines[kind.key].parts.push_back({.name = std::to_string(part)});
        parts_.emplace_back(&kind, part);
      }
    }
    group_.nodes.assign(nodes, node);
  }

  std::size_t parts() const { return parts_.size(); }

  /// Measures a new fleet, whose first `slow` nodes have one part that is 20% slow. Returns how
  /// many of those are named, and how many of the others.
  std::pair<int, int> survey(std::size_t slow) {
    for (std::size_t n = 0; n < group_.nodes.size(); ++n) measure(group_.nodes[n], n < slow);
    judge(group_, kinds_, fleet::default_threshold);
    std::pair<int, int> named;
    for (const fleet::Standout& standout : group_.standouts) {
      if (group_.is_bad(standout)) ++(standout.node < slow ? named.first : named.second);
    }
    return named;
  }

 private:
  void measure(fleet::Node& node, bool is_slow) {
    for (auto& [key, reading] : node.headlines) {
      for (Part& part : reading.parts) part.value = noise_(chance_);
      reading.value = std::ranges::min(reading.parts, {}, &Part::value).value;
    }
    if (!is_slow) return;
    const auto& [kind, part] = parts_[chance_() % parts_.size()];
    node.headlines[kind->key].parts[part].value *= kind->metric.higher_is_better ? 0.8 : 1.2;
  }

  std::vector<HeadlineKind> kinds_ = headline_kinds(driver::manifests());
  std::vector<std::pair<const HeadlineKind*, int>> parts_;
  fleet::Group group_;
  std::mt19937_64 chance_;
  std::normal_distribution<double> noise_;
};

/// Prints one line, and returns whether it meets the targets.
bool simulate(int nodes, double noise, int fleets, std::size_t headlines = 1000) {
  Simulation simulation(nodes, noise, headlines);
  const int slow = 1 + nodes / 100;
  double accused = 0;
  double found = 0;
  for (int fleet = 0; fleet < fleets; ++fleet) {
    accused += 100.0 * simulation.survey(0).second / nodes / fleets;
    found += 100.0 * simulation.survey(slow).first / slow / fleets;
  }
  const bool is_met = accused <= 1 && (found >= 95 || nodes < 8 || noise > 0.02);
  fmt::print(
      "{:3} nodes of {} parts, {:.0f}% noise: {:.2f}% of healthy nodes accused, {:.1f}% of slow "
      "ones found{}\n",
      nodes, simulation.parts(), 100 * noise, accused, found, is_met ? "" : ": MISSED");
  return is_met;
}

}  // namespace
}  // namespace nodebench

int main(int argc, char** argv) {
  return nodebench::run_main("fleet_simulation", [&] {
    const int fleets = argc > 1 ? nodebench::integer_in(1, 1'000'000)(argv[1]) : 1000;
    bool is_met = true;
    for (const double noise : {0.02, 0.05}) {
      // Under 1,000 fleets, small ones are drawn more often, so that each line has as many nodes.
      for (const int nodes : {3, 8, 50, 500})
        is_met &= nodebench::simulate(nodes, noise,
                                      std::max(fleets, std::min(1000, fleets * 500 / nodes)));
    }
    // A run of one suite has few headlines to learn the noise from.
    for (const int nodes : {3, 4, 8}) {
      for (const int headlines : {1, 3, 8, 12})
        is_met &= nodebench::simulate(nodes, 0.05, 1000, headlines);
    }
    return is_met ? 0 : 1;
  });
}
