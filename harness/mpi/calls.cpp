#include "harness/mpi/calls.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <climits>

#include "common/error.hpp"
#include "common/task.hpp"
#include "common/units.hpp"
#include "harness/signal_watch.hpp"

namespace nodebench {

std::string mpi_error_text(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.data();
}

void abort_after_mpi_error(int code, const char* operation) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  say(fmt::format("{}: error: {} failed on rank {} ({}), which ends all ranks: {}\n",
                  program_invocation_short_name, operation, rank, host_name(),
                  mpi_error_text(code)));
  abandon_run();  // MPI_Abort would not let rank 0 save
}

MpiBytes::MpiBytes(std::uint64_t bytes) {
  if (bytes <= INT_MAX) {
    count_ = static_cast<int>(bytes);
    return;
  }
  MPI_Datatype type{};
  check_mpi(MPI_Type_contiguous(static_cast<int>(gib), MPI_BYTE, &type), "MPI_Type_contiguous");
  const MpiType chunk(type);
  const std::array counts{static_cast<int>(bytes / gib), static_cast<int>(bytes % gib)};
  const std::array starts{MPI_Aint{0}, static_cast<MPI_Aint>(bytes - bytes % gib)};
  const std::array<MPI_Datatype, 2> types{chunk.get(), MPI_BYTE};
  check_mpi(MPI_Type_create_struct(2, counts.data(), starts.data(), types.data(), &type),
            "MPI_Type_create_struct");
  check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
  whole_ = MpiType(type);
}

}  // namespace nodebench
