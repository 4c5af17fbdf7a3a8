nodebench_test(stencil_test
  SOURCES numerics_test.cpp split_test.cpp sweep_analysis_test.cpp verification_test.cpp
  LIBRARIES stencil_sweep_lib stencil_kernels)
nodebench_cli_test(test_stencil_sweep.py)

if(NODEBENCH_HAS_MPI)
  nodebench_executable(stencil_ranks_test ranks_test.cpp test_support stencil_sweep_lib stencil_kernels)
  nodebench_cli_test(test_stencil_ranks.py)
endif()
