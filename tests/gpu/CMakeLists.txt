if(NOT NODEBENCH_HAVE_CUDA)
  return()
endif()

nodebench_cuda_kernels(probe_kernels probe_kernels.cu)
nodebench_gpu_test(cuda_harness_test KERNELS probe_kernels SOURCES harness_test.cpp)
