// Stands in front of MPI, through its profiling interface, and spoils each call that carries 1024
// bytes. FAULT says how, and FAULTY_RANK, if set, on which rank alone:
//
//   lose   the last element is left out       slow   the call returns 2 ms late
//   error  the call fails                     hang   the call never returns
//   stop   the process is stopped             kill   the process is killed
//   stall  as slow, but only every tenth call
//   far    MPI_Waitall returns no sooner than 2 ms after the call, as with a card that works alone

#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "common/task.hpp"

namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point& arrival() {
  static Clock::time_point time;
  return time;
}

std::string fault_for(int count, MPI_Datatype type) {
  int rank = 0;
  int element_bytes = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Type_size(type, &element_bytes);
  if (count * element_bytes != 1024) return "";
  if (nodebench::environment_number("FAULTY_RANK").value_or(rank) != rank) return "";
  return nodebench::environment_text("FAULT").value_or("");
}

template <class Call>
int spoil(int count, MPI_Datatype type, Call call) {
  const std::string fault = fault_for(count, type);
  if (fault == "error") return MPI_ERR_OTHER;
  if (fault == "stop") std::raise(SIGSTOP);
  if (fault == "kill") std::raise(SIGKILL);
  if (fault == "hang" || fault == "stop") sleep(600);
  if (fault == "far") arrival() = Clock::now() + std::chrono::milliseconds(2);
  const int code = call(fault == "lose" ? count - 1 : count);
  static int calls = 0;
  if (fault == "slow" || (fault == "stall" && ++calls % 10 == 0)) usleep(2000);
  return code;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own

int MPI_Send(const void* out, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  return spoil(count, type, [&](int n) { return PMPI_Send(out, n, type, peer, tag, comm); });
}

int MPI_Isend(const void* out, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return spoil(count, type,
               [&](int n) { return PMPI_Isend(out, n, type, peer, tag, comm, request); });
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  std::this_thread::sleep_until(arrival());
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Put(const void* out, int count, MPI_Datatype type, int peer, MPI_Aint at, int /*count*/,
            MPI_Datatype /*type*/, MPI_Win window) {
  return spoil(count, type,
               [&](int n) { return PMPI_Put(out, n, type, peer, at, n, type, window); });
}

int MPI_Get(void* in, int count, MPI_Datatype type, int peer, MPI_Aint at, int /*count*/,
            MPI_Datatype /*type*/, MPI_Win window) {
  return spoil(count, type,
               [&](int n) { return PMPI_Get(in, n, type, peer, at, n, type, window); });
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return spoil(count, type, [&](int n) { return PMPI_Bcast(data, n, type, root, comm); });
}

int MPI_Allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return spoil(count, type, [&](int n) { return PMPI_Allreduce(out, in, n, type, op, comm); });
}

int MPI_Allgather(const void* out, int count, MPI_Datatype type, void* in, int /*count*/,
                  MPI_Datatype /*type*/, MPI_Comm comm) {
  return spoil(count, type, [&](int n) { return PMPI_Allgather(out, n, type, in, n, type, comm); });
}

int MPI_Alltoall(const void* out, int count, MPI_Datatype type, void* in, int /*count*/,
                 MPI_Datatype /*type*/, MPI_Comm comm) {
  return spoil(count, type, [&](int n) { return PMPI_Alltoall(out, n, type, in, n, type, comm); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
