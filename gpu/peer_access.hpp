#pragma once

#include "harness/cuda/handles.hpp"

namespace nodebench::gpu {

/// Maps the memory of `peer` on `device`, for as long as it lives.
class PeerAccess {
 public:
  PeerAccess(int device, int peer) : device_(device), peer_(peer) {
    cuda::use_device(device);
    cuda::check(cudaDeviceEnablePeerAccess(peer, 0), "enabling peer access");
  }
  ~PeerAccess() {
    cudaSetDevice(device_);
    cudaDeviceDisablePeerAccess(peer_);
  }
  PeerAccess(const PeerAccess&) = delete;
  PeerAccess& operator=(const PeerAccess&) = delete;

 private:
  int device_;
  int peer_;
};

}  // namespace nodebench::gpu
