#include "stencil/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace nodebench::stencil {
namespace {

using Column = std::vector<double>;

/// A periodic field that computes each column once. Copies share what has been computed.
class Lazy {
 public:
  Lazy(const Extent& extent, std::function<Column(int, int)> compute)
      : extent_(extent), state_(std::make_shared<State>(State{std::move(compute)})) {}

  const Column& operator()(int i, int j) const {
    const std::pair at{wrap(i, extent_.nx), wrap(j, extent_.ny)};
    Column& column = state_->known[at];
    if (column.empty()) column = state_->compute(at.first, at.second);
    return column;
  }
  const Extent& extent() const { return extent_; }

 private:
  struct State {
    std::function<Column(int, int)> compute;
    std::map<std::pair<int, int>, Column> known{};
  };
  Extent extent_;
  std::shared_ptr<State> state_;
};

/// The seven columns around one, along x or y: `line(-1, k)` is the point before.
class Line {
 public:
  Line(const Lazy& f, int i, int j, Axis axis) {
    for (int n = -halo; n <= halo; ++n) {
      columns_[n + halo] = axis == Axis::x ? &f(i + n, j) : &f(i, j + n);
    }
  }
  double operator()(int n, int k) const { return (*columns_[n + halo])[k]; }

 private:
  std::array<const Column*, 2 * halo + 1> columns_{};
};

/// The sixth-order gradient between points n and n + 1, or 0 where it runs against their
/// difference.
double limited_gradient(const Line& f, int n, int k, double h) {
  const double difference = f(n + 1, k) - f(n, k);
  const double gradient = (49. / 36 * difference - 5. / 36 * (f(n + 2, k) - f(n - 1, k)) +
                           1. / 90 * (f(n + 3, k) - f(n - 2, k))) /
                          h;
  return gradient * difference < 0 ? 0 : gradient;
}

/// The wind times a fifth-order derivative that leans upwind.
double upwind(const Line& f, int k, double wind, double h) {
  const int s = wind < 0 ? -1 : 1;
  return std::abs(wind) *
         (-2 * f(-3 * s, k) + 15 * f(-2 * s, k) - 60 * f(-s, k) + 20 * f(0, k) + 30 * f(s, k) -
          3 * f(2 * s, k)) /
         (60 * h);
}

/// Solves a[k] x[k-1] + b[k] x[k] + c[k] x[k+1] = r[k], indices modulo n, as x = y + z x[n-1].
Column solve_cyclic(const Column& a, Column b, const Column& c, const Column& r) {
  const int top = static_cast<int>(r.size()) - 1;
  Column y = r;
  Column z(r.size());
  z[0] = -a[0];
  z[top - 1] = -c[top - 1];
  for (int k = 1; k < top; ++k) {
    const double m = a[k] / b[k - 1];
    b[k] -= m * c[k - 1];
    y[k] -= m * y[k - 1];
    z[k] -= m * z[k - 1];
  }
  y[top - 1] /= b[top - 1];
  z[top - 1] /= b[top - 1];
  for (int k = top - 2; k >= 0; --k) {
    y[k] = (y[k] - c[k] * y[k + 1]) / b[k];
    z[k] = (z[k] - c[k] * z[k + 1]) / b[k];
  }
  y[top] = (r[top] - c[top] * y[0] - a[top] * y[top - 1]) /
           (b[top] + c[top] * z[0] + a[top] * z[top - 1]);
  for (int k = 0; k < top; ++k) y[k] += z[k] * y[top];
  return y;
}

/// A Crank-Nicolson step of length tau; a and c couple a level to those below and above.
Column crank_nicolson(const Column& f, const Column& a, const Column& c, double tau) {
  const int n = static_cast<int>(f.size());
  Column b(n);
  Column r(n);
  for (int k = 0; k < n; ++k) {
    b[k] = 1 / tau - a[k] - c[k];
    r[k] = f[k] / tau - a[k] * (f[(k + n - 1) % n] - f[k]) - c[k] * (f[(k + 1) % n] - f[k]);
  }
  return solve_cyclic(a, b, c, r);
}

Lazy horizontal_diffusion(const Lazy& f, const Constants& c) {
  return {f.extent(), [=](int i, int j) {
            Column out = f(i, j);
            for (const auto& [axis, h] : {std::pair{Axis::x, c.hx}, {Axis::y, c.hy}}) {
              const Line line(f, i, j, axis);
              for (int k = 0; k < f.extent().nz; ++k) {
                out[k] += c.diffusivity * c.dt *
                          (limited_gradient(line, 0, k, h) - limited_gradient(line, -1, k, h)) / h;
              }
            }
            return out;
          }};
}

Lazy vertical_diffusion(const Lazy& f, const Constants& c) {
  const Column coupling(f.extent().nz, -c.diffusivity / (2 * c.hz * c.hz));
  return {f.extent(),
          [=](int i, int j) { return crank_nicolson(f(i, j), coupling, coupling, c.dt); }};
}

struct Winds {
  Lazy u;
  Lazy v;
  Lazy w;
};

/// `base` plus what the winds do to `f` in the time tau. Both directions start from the same `f`.
Lazy advect(const Lazy& base, const Lazy& f, const Winds& winds, const Constants& c, double tau) {
  return {f.extent(), [=](int i, int j) {
            const int nz = f.extent().nz;
            const Column& w = winds.w(i, j);
            Column below(nz);
            Column above(nz);
            for (int k = 0; k < nz; ++k) {
              below[k] = -w[k] / (4 * c.hz);
              above[k] = w[(k + 1) % nz] / (4 * c.hz);
            }
            const Column lifted = crank_nicolson(f(i, j), below, above, tau);

            const Line x(f, i, j, Axis::x);
            const Line y(f, i, j, Axis::y);
            const Column& u = winds.u(i, j);
            const Column& v = winds.v(i, j);
            Column out = base(i, j);
            for (int k = 0; k < nz; ++k) {
              out[k] -= tau * (upwind(x, k, u[k], c.hx) + upwind(y, k, v[k], c.hy));
              out[k] += lifted[k] - x(0, k);
            }
            return out;
          }};
}

Lazy runge_kutta(const Lazy& p, const Winds& winds, const Constants& c) {
  const Lazy first = advect(p, p, winds, c, c.dt / 3);
  const Lazy second = advect(p, first, winds, c, c.dt / 2);
  return advect(p, second, winds, c, c.dt);
}

Lazy step(Operator op, const Problem& problem) {
  const auto lazy = [extent = problem.extent](const Field& field) {
    return Lazy(extent, [=](int i, int j) {
      Column column(extent.nz);
      if (field) field(i, j, column);
      return column;
    });
  };
  const Constants& c = problem.constants;
  const Lazy q = lazy(problem.q);
  const Lazy calm = lazy(nullptr);
  const Winds winds{lazy(problem.u), lazy(problem.v), lazy(problem.w)};
  switch (op) {
    case Operator::step:
      return vertical_diffusion(runge_kutta(horizontal_diffusion(q, c), winds, c), c);
    case Operator::horizontal_diffusion:
      return horizontal_diffusion(q, c);
    case Operator::vertical_diffusion:
      return vertical_diffusion(q, c);
    case Operator::diffusion:
      return vertical_diffusion(horizontal_diffusion(q, c), c);
    case Operator::horizontal_advection:
      return advect(q, q, {winds.u, winds.v, calm}, c, c.dt);
    case Operator::vertical_advection:
      return advect(q, q, {calm, calm, winds.w}, c, c.dt);
    case Operator::advection:
      return runge_kutta(q, winds, c);
  }
  throw std::logic_error("unknown stencil operator");
}

}  // namespace

Field reference_step(Operator op, const Problem& problem) {
  return [result = step(op, problem)](int i, int j, std::span<double> column) {
    std::ranges::copy(result(i, j), column.begin());
  };
}

}  // namespace nodebench::stencil
