// What a build without CUDA has in place of device_memory.cpp.

#include "interconnect/device_memory.hpp"

namespace nodebench::interconnect {

MemorySource device_memory(const Setup& /*setup*/, bool /*cuda_aware*/) {
  return {
      .kind = MemorySource::Kind::staged,
      .skip = Reason{"not_built",
                     "this program was built without CUDA; build again where CMake finds nvcc"}};
}

}  // namespace nodebench::interconnect
