nodebench_suite(membw chain.cpp conclude.cpp flops.cpp footprint.cpp latency.cpp plain_kernels.cpp
  plan.cpp simd_flops.cpp simd_kernels.cpp stream.cpp teams.cpp)
# The copy must stay a loop: memcpy chooses its own kind of store.
set_source_files_properties(plain_kernels.cpp simd_flops.cpp simd_kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-builtin-memcpy;-fno-builtin-memmove;-fopenmp-simd;-falign-loops=64")
