// The checks must be able to fail: each test breaks a real solver in one way.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "harness/measure.hpp"
#include "stencil/convergence.hpp"
#include "stencil/workload.hpp"
#include "tests/stencil/bench.hpp"

namespace nodebench::stencil {
namespace {

using testing::HasSubstr;

/// Gets each problem on its way to the solver, and the number of those before it.
using Fault = std::function<void(Problem&, int)>;

class FaultySolver : public Solver {
 public:
  FaultySolver(std::unique_ptr<Solver> real, Fault fault)
      : real_(std::move(real)), fault_(std::move(fault)) {}

  void load(const Problem& problem) override {
    Problem spoilt = problem;
    fault_(spoilt, loads_++);
    real_->load(spoilt);
  }
  Timing advance(std::int64_t steps) override { return real_->advance(steps); }
  void read(int i, int j, std::span<double> column) override { real_->read(i, j, column); }
  double distance_from(const Field& expected) override { return real_->distance_from(expected); }
  std::vector<Rect> tiles() const override { return real_->tiles(); }
  Findings findings() override { return real_->findings(); }

 private:
  std::unique_ptr<Solver> real_;
  Fault fault_;
  int loads_ = 0;
};

Row measure_with(const Fault& fault) {
  const Bench bench;
  const Job job = bench.job({70, 60, 32}, Precision::f32, 2);
  const Case c{.name = CaseName::parse("case"), .items = 1, .iterations = 2, .make_workload = [&] {
                 auto real = parse_layout("ifirst")->make_solver(job);
                 return make_workload(std::make_unique<FaultySolver>(std::move(real), fault), job,
                                      true);
               }};
  return measure(c, {.repetitions = 1, .min_time = 0.001}, job.world()).rows.front();
}

void corrupt(Field& field, int at_i, int at_j, double by) {
  field = [=, real = field](int i, int j, std::span<double> column) {
    real(i, j, column);
    if (i == at_i && j == at_j) column[5] += by;
  };
}

void expect_failure(const Row& row, const char* cause) {
  EXPECT_THAT(row.error.value_or(""), HasSubstr(cause));
  EXPECT_FALSE(row.counters.contains("items_per_second"));
}

TEST(StencilVerification, PassesASoundSolver) {
  const Row row = measure_with([](Problem&, int) {});
  EXPECT_EQ(row.error, std::nullopt);
  EXPECT_GT(row.counters.at("max_error"), 0);
}

TEST(StencilVerification, NoticesAMissingTerm) {
  for (const auto wind : {&Problem::u, &Problem::v, &Problem::w}) {
    const auto calm = [](int, int, std::span<double> column) { std::ranges::fill(column, 0); };
    expect_failure(measure_with([&](Problem& problem, int) { problem.*wind = calm; }),
                   "rough data");
  }
  expect_failure(measure_with([](Problem& problem, int) { problem.constants.diffusivity *= 0.99; }),
                 "rough data");
}

TEST(StencilVerification, NoticesOneWrongValueAtASeamOrAnEdge) {
  for (const auto& [i, j] : {std::pair{0, 29}, {69, 0}, {1, 59}}) {
    expect_failure(measure_with([&](Problem& problem, int) { corrupt(problem.q, i, j, 0.1); }),
                   "rough data");
  }
}

TEST(StencilVerification, NoticesOneWrongValueAnywhereInTheTimedRun) {
  for (const double by : {0.001, std::nan("")}) {
    const auto fault = [&](Problem& problem, int loads) {
      if (loads > 0) corrupt(problem.q, 41, 17, by);
    };
    expect_failure(measure_with(fault), "exact solution");
  }
}

enum class Plant { nothing, zeros, part };

/// Sound on the rough data, so that the check of the timed run is on its own.
class PlantedSolver final : public FaultySolver {
 public:
  PlantedSolver(const Job& job, Plant plant)
      : FaultySolver(parse_layout("ifirst")->make_solver(job), [](Problem&, int) {}),
        zeros_(rough_problem(job.extent)),
        plant_(plant) {
    zeros_.q = [](int, int, std::span<double> column) { std::ranges::fill(column, 0); };
  }

  Timing advance(std::int64_t steps) override {
    if (std::exchange(is_first_, false)) return FaultySolver::advance(steps);
    if (plant_ == Plant::zeros) load(zeros_);
    return FaultySolver::advance(plant_ == Plant::part ? steps / 2 : 0);
  }

 private:
  Problem zeros_;
  Plant plant_;
  bool is_first_ = true;
};

TEST(StencilVerification, NoticesAKernelThatDoesNothingWritesZerosOrSkipsAPart) {
  const Bench bench;
  for (const int nz : {16, 32}) {
    const Job job = bench.job({nz, nz, nz}, Precision::f32, 1);
    for (const Plant plant : {Plant::nothing, Plant::zeros, Plant::part}) {
      for (const int steps : {1, 30'000}) {
        // On so coarse a grid the scheme's own error exceeds a step's change.
        if (nz == 16 && plant != Plant::zeros) continue;
        const auto workload = make_workload(std::make_unique<PlantedSolver>(job, plant), job, true);
        EXPECT_THROW((workload->run(steps), workload->verify()), Failure) << nz << ' ' << steps;
      }
    }
  }
}

TEST(StencilVerification, PassesEveryOperatorWhateverTheCount) {
  const Bench bench;
  for (const Operator op : {Operator::step, Operator::horizontal_diffusion, Operator::advection,
                            Operator::vertical_diffusion, Operator::diffusion,
                            Operator::horizontal_advection, Operator::vertical_advection}) {
    for (const Extent extent : {Extent{3, 3, 3}, {7, 5, 6}}) {
      const Job job = bench.job(extent, Precision::f32, 1, op);
      const auto workload = make_workload(parse_layout("ifirst")->make_solver(job), job, false);
      for (const int steps : {1, 2, 723, op == Operator::step ? 20'000 : 1}) {
        workload->run(steps);
        EXPECT_LE(workload->verify().counters.at("error_steps"), 10'000);
      }
    }
  }
}

TEST(StencilConvergence, FailsOnAWrongOrder) {
  const Bench bench;
  std::array studies{all_studies().front()};
  std::ostringstream out;
  EXPECT_TRUE(check_orders(studies, {.layouts = {parse_layout("ifirst")}}, bench.setup, out));
  studies[0].order = 5;
  EXPECT_FALSE(check_orders(studies, {.layouts = {parse_layout("ifirst")}}, bench.setup, out));
  EXPECT_THAT(out.str(), HasSubstr("WRONG"));
}

}  // namespace
}  // namespace nodebench::stencil
