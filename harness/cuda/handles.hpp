#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace nodebench::cuda {

/// CUDA's own words for an error, and the remedy where there is a usual one.
std::string explain(cudaError_t error);

/// Throws unless `status` is success. `operation` reads like "copying to the GPU".
void check(cudaError_t status, std::string_view operation);

/// Makes `device` the calling thread's. The first use of a device starts the driver's threads,
/// which inherit the caller's CPU mask: create a Stream before a Team, not inside one.
void use_device(int device);

/// A stream that does not wait for the default one. Its destructor waits for its work.
class Stream {
 public:
  explicit Stream(int device);

  int device() const { return device_; }
  cudaStream_t get() const { return stream_.get(); }

  /// Queues a copy between any two kinds of memory.
  void copy(void* to, const void* from, std::size_t bytes) const;
  void fill(void* to, unsigned char byte, std::size_t bytes) const;
  void wait() const;

 private:
  int device_;
  std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> stream_;
};

class Event {
 public:
  explicit Event(int device);

  void record(const Stream& stream) const;
  /// Waits for this event.
  double seconds_since(const Event& start) const;

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_;
};

/// Memory that CUDA allocated or locked. None of it is initialised.
class Memory {
 public:
  static Memory on_device(int device, std::size_t bytes);
  /// Host memory near the calling thread, which every GPU reaches by the same pointer.
  static Memory pinned(std::size_t bytes);
  /// Locks the caller's host memory, which must outlive the result, to the same effect.
  static Memory registered(void* data, std::size_t bytes);
  /// Refuses more than the device has free: oversubscribing it can hang the GPU.
  static Memory managed(int device, std::size_t bytes);

  template <class T>
  T* as() const {
    return static_cast<T*>(data_.get());
  }
  std::size_t size() const { return bytes_; }

 private:
  using Release = cudaError_t (*)(void*);
  Memory(void* data, std::size_t bytes, Release release) : data_(data, release), bytes_(bytes) {}

  std::unique_ptr<void, Release> data_;
  std::size_t bytes_;
};

std::size_t free_bytes(int device);

}  // namespace nodebench::cuda
