nodebench_test(stencil_test
  SOURCES numerics_test.cpp split_test.cpp sweep_analysis_test.cpp verification_test.cpp
  LIBRARIES stencil_sweep_lib)
nodebench_cli_test(test_stencil_sweep.py)
