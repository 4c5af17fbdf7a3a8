// The fake runtime's streams and events.

#include "tests/fake_cuda/node.hpp"
#include "tests/fake_cuda/state.hpp"

namespace fake_cuda {

void drain(cudaStream_t stream) {
  if (stream->queue.empty()) return;
  expose_device_memory(true);
  for (; !stream->queue.empty(); stream->queue.pop_front()) {
    const double seconds = stream->queue.front()();
    stream->clock += seconds;
  }
  expose_device_memory(false);
}

cudaError_t enqueue(cudaStream_t stream, std::function<double()> operation) {
  constexpr std::size_t longest_queue = 1024;
  if (!state().streams.contains(stream)) return cudaErrorInvalidResourceHandle;
  stream->queue.push_back(std::move(operation));
  if (stream->queue.size() > longest_queue || setting("CUDA_LAUNCH_BLOCKING", 0) != 0) {
    drain(stream);
  }
  return cudaSuccess;
}

}  // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not in our style

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call("cudaStreamCreateWithFlags", [&] {
    *stream = *state().streams.insert(new CUstream_st{.device = current_device()}).first;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call("cudaStreamDestroy", [&] {
    drain(stream);
    state().streams.erase(stream);
    delete stream;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  // Also after a wait that fails, none of the work is left to run.
  const std::scoped_lock lock(state().mutex);
  drain(stream);
  return call("cudaStreamSynchronize", [] { return cudaSuccess; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call("cudaEventCreate", [&] {
    *event = *state().events.insert(new CUevent_st{.device = current_device()}).first;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call("cudaEventDestroy", [&] {
    if (event->pending_in) drain(event->pending_in);
    state().events.erase(event);
    delete event;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call("cudaEventRecord", [&] {
    if (!stream || event->device != stream->device) return cudaErrorInvalidResourceHandle;
    event->pending_in = stream;
    return enqueue(stream, [=] {
      event->pending_in = nullptr;
      event->time = stream->clock;
      return 0.0;
    });
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call("cudaEventSynchronize", [&] {
    if (event->pending_in) drain(event->pending_in);
    return cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call("cudaEventElapsedTime", [&] {
    if (start->pending_in || stop->pending_in) return cudaErrorNotReady;
    if (start->device != stop->device) return cudaErrorInvalidResourceHandle;
    *milliseconds = static_cast<float>(1e3 * (stop->time - start->time));
    return cudaSuccess;
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
