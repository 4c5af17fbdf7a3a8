#pragma once

// What the parts of the fake runtime share.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

struct CUstream_st {
  int device = 0;
  double clock = 0;
  std::deque<std::function<double()>> queue{};  ///< each operation returns its seconds
};

struct CUevent_st {
  int device = 0;
  cudaStream_t pending_in = nullptr;
  double time = 0;
};

namespace fake_cuda {

struct Allocation {
  enum class Kind { device, managed, pinned, registered };
  Kind kind;
  int device;
  std::size_t bytes;
};

struct State {
  std::recursive_mutex mutex;
  std::map<const std::byte*, Allocation> allocations;
  std::set<cudaStream_t> streams;
  std::set<cudaEvent_t> events;
  std::set<std::pair<int, int>> peer_access;
  int doomed_calls = 0;
  bool failed_a_call = false;
  cudaError_t fault = cudaSuccess;
};

State& state();
int& current_device();

/// The body of a runtime call: holds the lock, and fails as FAKE_CUDA_FAIL or a fault demands.
cudaError_t call(const char* name, const std::function<cudaError_t()>& body);

/// The allocation that holds `address`, or null.
const Allocation* find(const void* address);
/// The GPU whose own memory holds `address`, or -1.
int owner(const void* address);

/// Lets the CPU touch GPU memory, or makes ASan object to it.
void expose_device_memory(bool exposed);

cudaError_t enqueue(cudaStream_t stream, std::function<double()> operation);
void drain(cudaStream_t stream);

}  // namespace fake_cuda
