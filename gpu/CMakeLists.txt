nodebench_manifest()
if(NOT NODEBENCH_HAVE_CUDA)
  nodebench_suite(gpu_bench no_cuda.cpp)
  return()
endif()

nodebench_suite(gpu_bench
  cache.cpp compute.cpp conclude.cpp mover.cpp plan_c2c.cpp plan_device.cpp plan_host_link.cpp
  plan_peers.cpp planner.cpp region.cpp stream.cpp tally.cpp transfer.cpp)
target_link_libraries(gpu_bench_lib PUBLIC nodebench_cuda)

nodebench_cuda_kernels(gpu_bench_kernels kernels.cu)
target_link_libraries(gpu_bench PRIVATE gpu_bench_kernels)
