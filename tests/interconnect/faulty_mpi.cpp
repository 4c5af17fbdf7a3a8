// Stands in front of MPI, through its profiling interface, and spoils each call that carries 1024
// bytes. FAULT says how, and FAULTY_RANK, if set, on which rank alone:
//
//   lose   the last element is left out       slow   the call returns 2 ms late
//   error  the call fails                     hang   the call never returns
//   stop   the process is stopped             kill   the process is killed
// idle   nothing is sent                    zeros  zeros are sent
//   stall  every tenth call takes 2 ms by the scripted clock
//   far    MPI_Waitall returns no sooner than 2 ms after the call, as with a card that works alone
//
// With FAULT=impatient, MPI_Test reports nothing before its 50th call, and fails if it is called
// without a pause.
//
// MESSAGE_NS scripts the clock, so that a figure depends on nothing else. From the barrier that
// starts a timed loop to the next collective, each send takes that long and the rest no time. It
// has a number for each rank, and the last serves all that follow.

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <ctime>
#include <optional>
#include <thread>
#include <utility>

#include "common/task.hpp"
#include "common/text.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

Clock::time_point& arrival() {
  static Clock::time_point time;
  return time;
}

std::optional<Clock::time_point>& scripted_time() {
  thread_local std::optional<Clock::time_point> time;
  return time;
}

std::size_t own_rank() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::optional<Clock::duration> message_time() {
  const auto times = nodebench::split(nodebench::environment_text("MESSAGE_NS").value_or(""), " ");
  if (times.empty()) return {};
  return std::chrono::nanoseconds(std::stoll(times[std::min(own_rank(), times.size() - 1)]));
}

std::string own_fault() {
  const auto faulty = nodebench::environment_number("FAULTY_RANK");
  if (faulty && std::cmp_not_equal(*faulty, own_rank())) return "";
  return nodebench::environment_text("FAULT").value_or("");
}

std::string fault_for(int count, MPI_Datatype type) {
  int element_bytes = 0;
  PMPI_Type_size(type, &element_bytes);
  return count * element_bytes == 1024 ? own_fault() : "";
}

template <class Call>
int spoil(const void* data, int count, MPI_Datatype type, Call call) {
  const std::string fault = fault_for(count, type);
  if (fault == "error") return MPI_ERR_OTHER;
  if (fault == "stop") std::raise(SIGSTOP);
  if (fault == "kill") std::raise(SIGKILL);
  if (fault == "hang" || fault == "stop") sleep(600);
  if (fault == "far") arrival() = Clock::now() + 2ms;
  if (fault == "idle") count = 0;
  if (fault == "zeros") std::memset(const_cast<void*>(data), 0, 1024);
  const int code = call(fault == "lose" ? count - 1 : count);
  static int calls = 0;
  if (fault == "slow") usleep(2000);
  if (auto& time = scripted_time()) {
    *time += fault == "stall" && ++calls % 10 == 0 ? 2ms : *message_time();
  }
  return code;
}

}  // namespace

// Takes the place of the C++ library's.
Clock::time_point Clock::now() noexcept {
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  return scripted_time().value_or(time_point(real.tv_sec * 1s + real.tv_nsec * 1ns));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each library has its own

int MPI_Barrier(MPI_Comm comm) {
  if (message_time()) scripted_time() = Clock::now();
  return PMPI_Barrier(comm);
}

int MPI_Gather(const void* out, int count, MPI_Datatype type, void* in, int /*count*/,
               MPI_Datatype /*type*/, int root, MPI_Comm comm) {
  scripted_time().reset();
  return PMPI_Gather(out, count, type, in, count, type, root, comm);
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  if (own_fault() != "impatient") return PMPI_Test(request, done, status);
  static int calls = 0;
  static Clock::time_point last;
  const Clock::time_point before = std::exchange(last, Clock::now());
  if (calls > 0 && last - before < 400us) return MPI_ERR_OTHER;
  *done = 0;
  const int code = ++calls < 50 ? MPI_SUCCESS : PMPI_Test(request, done, status);
  if (*done != 0) calls = 0;
  return code;
}

int MPI_Send(const void* out, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  return spoil(out, count, type, [&](int n) { return PMPI_Send(out, n, type, peer, tag, comm); });
}

int MPI_Isend(const void* out, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return spoil(out, count, type,
               [&](int n) { return PMPI_Isend(out, n, type, peer, tag, comm, request); });
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  std::this_thread::sleep_until(arrival());
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Put(const void* out, int count, MPI_Datatype type, int peer, MPI_Aint at, int /*count*/,
            MPI_Datatype /*type*/, MPI_Win window) {
  return spoil(out, count, type,
               [&](int n) { return PMPI_Put(out, n, type, peer, at, n, type, window); });
}

int MPI_Get(void* in, int count, MPI_Datatype type, int peer, MPI_Aint at, int /*count*/,
            MPI_Datatype /*type*/, MPI_Win window) {
  if (fault_for(count, type) == "zeros")
    return spoil(in, count, type, [](int) { return MPI_SUCCESS; });
  return spoil(in, count, type,
               [&](int n) { return PMPI_Get(in, n, type, peer, at, n, type, window); });
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return spoil(data, count, type, [&](int n) { return PMPI_Bcast(data, n, type, root, comm); });
}

int MPI_Allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  scripted_time().reset();
  return spoil(out, count, type, [&](int n) { return PMPI_Allreduce(out, in, n, type, op, comm); });
}

int MPI_Allgather(const void* out, int count, MPI_Datatype type, void* in, int /*count*/,
                  MPI_Datatype /*type*/, MPI_Comm comm) {
  return spoil(out, count, type,
               [&](int n) { return PMPI_Allgather(out, n, type, in, n, type, comm); });
}

int MPI_Alltoall(const void* out, int count, MPI_Datatype type, void* in, int /*count*/,
                 MPI_Datatype /*type*/, MPI_Comm comm) {
  return spoil(out, count, type,
               [&](int n) { return PMPI_Alltoall(out, n, type, in, n, type, comm); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
