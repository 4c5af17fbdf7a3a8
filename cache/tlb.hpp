#pragma once

#include "harness/suite.hpp"

namespace nodebench::cache {

/// A chase through one line in each of ever more pages, small and huge.
void add_tlb_cases(const Setup& setup, Plan& plan);

}  // namespace nodebench::cache
