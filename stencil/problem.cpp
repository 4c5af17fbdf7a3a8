#include "stencil/problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

namespace nodebench::stencil {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

/// amplitude * sin(kx x + x_phase) * cos(ky y + y_phase) * cos(kyz y + kz z + z_phase): the form of
/// every exact solution and wind.
struct Wave {
  double amplitude = 1;
  double kx = 0;
  double x_phase = pi / 2;
  double ky = 0;
  double y_phase = 0;
  double kyz = 0;
  double kz = 0;
  double z_phase = 0;
};

/// Expands the last cosine, so that a point costs two multiplications and no sine.
Field sample(const Wave& wave, const Constants& c, int nz, double level_shift = 0) {
  std::vector<double> cosines(nz);
  std::vector<double> sines(nz);
  for (int k = 0; k < nz; ++k) {
    const double angle = wave.kz * (k + level_shift) * c.hz + wave.z_phase;
    cosines[k] = std::cos(angle);
    sines[k] = std::sin(angle);
  }
  return [=](int i, int j, std::span<double> column) {
    const double y = j * c.hy;
    const double factor = wave.amplitude * std::sin(wave.kx * i * c.hx + wave.x_phase) *
                          std::cos(wave.ky * y + wave.y_phase);
    const double a = factor * std::cos(wave.kyz * y);
    const double b = factor * std::sin(wave.kyz * y);
    for (std::size_t k = 0; k < column.size(); ++k) column[k] = a * cosines[k] - b * sines[k];
  };
}

/// amplitude * sin(x + x_phase) * cos(e + e_phase), where e = (y - z) / sqrt 2.
Wave slanted(double amplitude, double x_phase, double e_phase) {
  return {amplitude, 1, x_phase, 0, 0, 1 / sqrt2, -1 / sqrt2, e_phase};
}

/// The wind of the whole step's problem runs along the contours of q, which therefore only decays.
SmoothProblem advection_diffusion(const Extent& extent, const Constants& c) {
  const auto exact = [=](double t) {
    return sample(slanted(-std::exp(-2 * c.diffusivity * t), 0, -pi / 2), c, extent.nz);
  };
  return {{extent, c, exact(0), sample(slanted(-0.1, 0, 0), c, extent.nz),
           sample(slanted(0.1 / sqrt2, pi / 2, -pi / 2), c, extent.nz),
           sample(slanted(-0.1 / sqrt2, pi / 2, -pi / 2), c, extent.nz, -0.5)},
          exact};
}

/// sin x cos y cos z, or a part of that product, which decays or drifts in a uniform wind.
struct Drift {
  double horizontal_k = 1;
  double vertical_k = 1;
  bool diffuses = false;
  double u = 0;
  double v = 0;
  double w = 0;
};

Drift drift_of(Operator op) {
  switch (op) {
    case Operator::horizontal_diffusion:
      return {.vertical_k = 0, .diffuses = true};
    case Operator::vertical_diffusion:
      return {.horizontal_k = 0, .diffuses = true};
    case Operator::diffusion:
      return {.diffuses = true};
    case Operator::horizontal_advection:
      return {.u = 0.2, .v = -0.3};
    case Operator::vertical_advection:
      return {.w = 0.6};
    default:
      return {.u = 0.1, .v = -0.2, .w = 0.3};
  }
}

SmoothProblem drifting(const Drift& drift, const Extent& extent, const Constants& c) {
  const auto exact = [=](double t) {
    const double k = drift.horizontal_k;
    const double decay = drift.diffuses ? c.diffusivity * (2 * k + drift.vertical_k) : 0;
    return sample({std::exp(-decay * t), k, k == 0 ? pi / 2 : -drift.u * t, k, -drift.v * t, 0,
                   drift.vertical_k, -drift.w * t},
                  c, extent.nz);
  };
  const auto uniform = [](double value) {
    return [value](int, int, std::span<double> column) { std::ranges::fill(column, value); };
  };
  return {{extent, c, exact(0), uniform(drift.u), uniform(drift.v), uniform(drift.w)}, exact};
}

Constants one_period(Operator op, const Extent& extent, double dt) {
  const double lx = op == Operator::step ? 2 * pi : 4 * pi;
  const double lyz = op == Operator::step ? 2 * sqrt2 * pi : 4 * pi;
  return {lx / extent.nx, lyz / extent.ny, lyz / extent.nz, dt};
}

SmoothProblem pose(Operator op, const Extent& extent, const Constants& c) {
  return op == Operator::step ? advection_diffusion(extent, c) : drifting(drift_of(op), extent, c);
}

/// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Multiples of 1/64 in [-1, 1), so that zero winds and equal neighbours occur too.
Field noise(std::uint64_t seed) {
  return [seed](int i, int j, std::span<double> column) {
    const std::uint64_t start = mix(mix(mix(seed) + i) + j);
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < column.size(); ++k) {
      bits = k % 8 == 0 ? mix(start + k) : bits >> 8;
      column[k] = (static_cast<int>(bits % 128) - 64) / 64.0;
    }
  };
}

}  // namespace

double column_distance(std::span<const double> a, std::span<const double> b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double difference = std::abs(a[k] - b[k]);
    if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, difference);
  }
  return largest;
}

SmoothProblem smooth_problem(Operator op, const Extent& extent, double dt) {
  return pose(op, extent, one_period(op, extent, dt));
}

SmoothProblem benchmark_problem(Operator op, const Extent& extent) {
  Constants c = one_period(op, extent, 0.001);
  c.hx *= std::ceil(static_cast<double>(extent.nx) / extent.nz);
  c.hy *= std::ceil(static_cast<double>(extent.ny) / extent.nz);
  // Explicit horizontal diffusion sets the limit; on such fine grids advection's is far longer.
  const double unstable = 2 / (6.05 * c.diffusivity * (1 / (c.hx * c.hx) + 1 / (c.hy * c.hy)));
  c.dt = std::min(c.dt, 0.8 * unstable);
  return pose(op, extent, c);
}

Problem rough_problem(const Extent& extent) {
  return {extent, {0.25, 0.375, 0.125, 0.0625}, noise(1), noise(2), noise(3), noise(4)};
}

}  // namespace nodebench::stencil
