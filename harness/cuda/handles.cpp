#include "harness/cuda/handles.hpp"

#include <fmt/format.h>

#include "common/error.hpp"
#include "common/units.hpp"

namespace nodebench::cuda {
namespace {

std::string_view remedy(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation:
      return "; choose a smaller size, or stop what else uses the GPU";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return "; rebuild with -DCMAKE_CUDA_ARCHITECTURES=native";
    case cudaErrorDevicesUnavailable:
      return "; another process holds the GPU in exclusive mode";
    default:
      return "";
  }
}

cudaStream_t create_stream(int device) {
  use_device(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return stream;
}

void destroy_stream(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

cudaEvent_t create_event(int device) {
  use_device(device);
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "creating an event");
  return event;
}

}  // namespace

std::string explain(cudaError_t error) {
  return fmt::format("{} (CUDA error {}){}", cudaGetErrorString(error), static_cast<int>(error),
                     remedy(error));
}

void check(cudaError_t status, std::string_view operation) {
  if (status != cudaSuccess) {
    throw Failure("cuda_error", fmt::format("{} failed: {}", operation, explain(status)));
  }
}

void use_device(int device) { check(cudaSetDevice(device), "selecting the GPU"); }

Stream::Stream(int device) : device_(device), stream_(create_stream(device), destroy_stream) {}

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  use_device(device_);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, get()), "queueing a copy");
}

void Stream::fill(void* to, unsigned char byte, std::size_t bytes) const {
  use_device(device_);
  check(cudaMemsetAsync(to, byte, bytes, get()), "filling GPU memory");
}

void Stream::wait() const { check(cudaStreamSynchronize(get()), "work on the GPU"); }

Event::Event(int device) : event_(create_event(device), cudaEventDestroy) {}

void Event::record(const Stream& stream) const {
  use_device(stream.device());
  check(cudaEventRecord(event_.get(), stream.get()), "recording an event");
}

double Event::seconds_since(const Event& start) const {
  check(cudaEventSynchronize(event_.get()), "work on the GPU");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "reading an event");
  return 1e-3 * milliseconds;
}

Memory Memory::on_device(int device, std::size_t bytes) {
  use_device(device);
  void* data = nullptr;
  check(cudaMalloc(&data, bytes),
        fmt::format("allocating {} on GPU {}", format_bytes(bytes), device));
  return {data, bytes, cudaFree};
}

Memory Memory::pinned(std::size_t bytes) {
  void* data = nullptr;
  check(cudaHostAlloc(&data, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
        fmt::format("allocating {} of pinned memory", format_bytes(bytes)));
  return {data, bytes, cudaFreeHost};
}

Memory Memory::registered(void* data, std::size_t bytes) {
  check(cudaHostRegister(data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped),
        fmt::format("pinning {} of host memory", format_bytes(bytes)));
  return {data, bytes, cudaHostUnregister};
}

Memory Memory::managed(int device, std::size_t bytes) {
  if (const std::size_t free = free_bytes(device); bytes > free) {
    throw std::runtime_error(fmt::format(
        "allocating {} of managed memory failed: GPU {} has only {} free{}", format_bytes(bytes),
        device, format_bytes(free), remedy(cudaErrorMemoryAllocation)));
  }
  void* data = nullptr;
  check(cudaMallocManaged(&data, bytes, cudaMemAttachGlobal),
        fmt::format("allocating {} of managed memory", format_bytes(bytes)));
  return {data, bytes, cudaFree};
}

std::size_t free_bytes(int device) {
  use_device(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free GPU memory");
  return free;
}

}  // namespace nodebench::cuda
