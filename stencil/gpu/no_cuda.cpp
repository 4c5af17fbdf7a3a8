// Takes the place of find_site.cpp and gpu_solver.cpp in a build without CUDA.

#include <stdexcept>

#include "stencil/gpu/gpu_solver.hpp"
#include "stencil/gpu/site.hpp"

namespace nodebench::stencil::gpu {

Site find_site(const std::vector<int>& /*mapping*/, const Setup& /*setup*/) {
  return {
      "this build has no GPU code; configure it afresh with nvcc of CUDA 12 or later on PATH, and "
      "without -DNODEBENCH_CUDA=OFF"};
}

std::optional<Site> find_own_site(const Setup& /*setup*/) { return {}; }

std::unique_ptr<Solver> make_solver(const Job& /*job*/) {
  throw std::logic_error("this build cannot solve on a GPU: it has no CUDA");
}

}  // namespace nodebench::stencil::gpu
