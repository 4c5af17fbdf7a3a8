nodebench_suite(membw plain_kernels.cpp plan.cpp simd_kernels.cpp stream.cpp)
# The copy must stay a loop: memcpy chooses its own kind of store.
set_source_files_properties(plain_kernels.cpp simd_kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-builtin-memcpy;-fno-builtin-memmove;-fopenmp-simd;-falign-loops=64")
