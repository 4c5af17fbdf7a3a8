if(NOT NODEBENCH_HAVE_CUDA)
  return()
endif()

add_library(fake_cuda OBJECT
  devices.cpp kernels.cpp memory.cpp streams.cpp)
target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

add_library(fake_nvml SHARED nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
