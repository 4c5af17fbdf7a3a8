nodebench_manifest(insights.cpp)
nodebench_suite(membw flops.cpp plain_flops.cpp plan.cpp simd_flops.cpp teams.cpp)
set_source_files_properties(plain_flops.cpp simd_flops.cpp PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;-falign-loops=64")
