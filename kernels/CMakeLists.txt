nodebench_library(nodebench_kernels
  chain.cpp footprint.cpp latency.cpp plain_kernels.cpp simd_kernels.cpp stream.cpp)
target_link_libraries(nodebench_kernels PUBLIC nodebench_harness)

# The copy must stay a loop: memcpy chooses its own kind of store.
set_source_files_properties(plain_kernels.cpp simd_kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-builtin-memcpy;-fno-builtin-memmove;-fopenmp-simd;-falign-loops=64")
