#pragma once

#include <optional>

#include "common/flags.hpp"
#include "harness/world.hpp"

namespace nodebench {

/// `--cuda-aware yes|no`.
Flag cuda_aware_flag(std::optional<bool>& target);

/// Whether device pointers may go to MPI: only if on every rank the flag says so or, without the
/// flag, the library does. It is never tried out, since a wrong guess is a segmentation fault.
/// Every rank must call this.
bool is_cuda_aware(World& world, std::optional<bool> flag);

}  // namespace nodebench
