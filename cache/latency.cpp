#include "cache/latency.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "cache/chain.hpp"
#include "harness/inspect.hpp"

namespace nodebench::cache {
namespace {

// A prime, so that whole iterations rarely end where they began, which no loads at all would too.
constexpr std::uint64_t loads_per_iteration = 1009;

class Chase : public Workload {
 public:
  Chase(const Placement& placement, std::size_t lines, std::size_t line_bytes,
        std::uint64_t warm_up_loads)
      : team_(placement), buffer_(lines * line_bytes, placement) {
    team_.run([&](int /*thread*/) {
      chain_.emplace(buffer_.as<void>(), lines, line_bytes);
      chain_->follow(warm_up_loads);
    });
  }

  double run(std::int64_t iterations) override {
    return team_.run([&](int /*thread*/) { chain_->follow(iterations * loads_per_iteration); });
  }

  Findings verify() override {
    if (!chain_->is_on_course()) {
      throw std::runtime_error("wrong result: the pointer chase ended on the wrong line");
    }
    return inspect(team_, {{&buffer_, 0}});
  }

 private:
  Team team_;
  Buffer buffer_;
  std::optional<Chain> chain_;
};

}  // namespace

Case latency_case(std::string name, std::uint64_t bytes, const Topology& topology,
                  const Placement& placement) {
  const std::size_t line_bytes = topology.line_bytes();
  const std::size_t lines = bytes / line_bytes;
  // Long enough to replace what building the chain left in the caches.
  const std::uint64_t cache = topology.last_level_cache_bytes(placement.cpus);
  const std::uint64_t warm_up = cache > 0 ? std::min(2 * lines, cache / line_bytes) : lines;
  return {.name = std::move(name),
          .placement = placement,
          .dependents = loads_per_iteration,
          .footprint_bytes = lines * line_bytes,
          .make_workload = [=] {
            return std::make_unique<Chase>(placement, lines, line_bytes, warm_up);
          }};
}

}  // namespace nodebench::cache
