#include "stencil/cpu/kernels.hpp"

namespace nodebench::stencil::cpu {

// With half the change as the unknown, a row is
// -x[k-1] + (2 + 1 / alpha) x[k] - x[k+1] = f[k-1] - 2 f[k] + f[k+1].
template <class T>
DiffusionFactors<T> factorise_diffusion(double alpha, int nz) {
  // Products that have decayed so far change nothing, and would become subnormal.
  const auto narrow = [](double value) { return value < 1e-30 ? T{0} : static_cast<T>(value); };
  const double diagonal = 2 + 1 / alpha;
  DiffusionFactors<T> factors;
  double n = 0;
  double z = 1;
  double weight = 1;
  double z_sum = 0;
  for (int k = 0; k < nz - 1; ++k) {
    n = 1 / (diagonal - n);
    z *= n;
    factors.levels.push_back({narrow(n), narrow(z), narrow(weight)});
    z_sum += weight * z;
    weight *= n;
  }
  factors.top = static_cast<T>(1 / (diagonal - (z + n) - (z_sum + weight)));
  return factors;
}

template DiffusionFactors<float> factorise_diffusion(double, int);
template DiffusionFactors<double> factorise_diffusion(double, int);

}  // namespace nodebench::stencil::cpu
