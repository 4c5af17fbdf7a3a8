#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <utility>

namespace nodebench {

std::string mpi_error_text(int code);

/// Prints the failure and aborts every rank.
[[noreturn]] void abort_after_mpi_error(int code, const char* operation);

/// A failed call ends the job instead of throwing: the peers are waiting inside MPI, where no
/// exception can reach them.
inline void check_mpi(int code, const char* operation) {
  if (code != MPI_SUCCESS) abort_after_mpi_error(code, operation);
}

/// Owns an MPI object, which must not outlive the World.
template <class Handle, int (*Free)(Handle*)>
class MpiHandle {
 public:
  MpiHandle() = default;
  explicit MpiHandle(Handle handle) : handle_(handle), owns_(true) {}
  ~MpiHandle() {
    if (owns_) Free(&handle_);
  }
  MpiHandle(MpiHandle&& other) noexcept
      : handle_(other.handle_), owns_(std::exchange(other.owns_, false)) {}
  MpiHandle& operator=(MpiHandle&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(owns_, other.owns_);
    return *this;
  }

  Handle get() const { return handle_; }
  explicit operator bool() const { return owns_; }

 private:
  Handle handle_{};
  bool owns_ = false;
};

using MpiComm = MpiHandle<MPI_Comm, MPI_Comm_free>;
using MpiType = MpiHandle<MPI_Datatype, MPI_Type_free>;
using MpiWindow = MpiHandle<MPI_Win, MPI_Win_free>;

/// A run of bytes as MPI's count and datatype, also where it is too long for an `int`.
class MpiBytes {
 public:
  explicit MpiBytes(std::uint64_t bytes);

  int count() const { return count_; }
  MPI_Datatype type() const { return whole_ ? whole_.get() : MPI_BYTE; }

 private:
  int count_ = 1;
  MpiType whole_;
};

}  // namespace nodebench
