nodebench_test(gpu_mapping_test SOURCES mapping_test.cpp LIBRARIES stencil_sweep_lib stencil_kernels)
nodebench_cli_test(test_gpu_stencil.py)

if(NOT NODEBENCH_HAVE_CUDA)
  return()
endif()

nodebench_gpu_test(gpu_stencil_test
  KERNELS stencil_kernels SOURCES numerics_test.cpp LIBRARIES stencil_sweep_lib)
nodebench_fake_executable(stencil_sweep
  ${PROJECT_SOURCE_DIR}/stencil/main.cpp stencil_kernels stencil_sweep_lib)
