# Builds tests against the fake runtime (see fake_cuda.hpp). KERNELS is a target that
# nodebench_cuda_kernels made.

# KERNELS_fake: the same .cu files compiled for the CPU, with the fake runtime and the fake NVML.
function(nodebench_fake_kernels kernels)
  if(TARGET ${kernels}_fake)
    return()
  endif()
  get_target_property(folder ${kernels} SOURCE_DIR)
  get_target_property(sources ${kernels} SOURCES)
  list(TRANSFORM sources REPLACE "(.+)" "#include \"${folder}/\\1\"\n")
  string(JOIN "" text "#include \"harness/cuda/gate.cu\"\n" ${sources})
  file(GENERATE OUTPUT ${kernels}_fake.cpp CONTENT "${text}")
  add_library(${kernels}_fake OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${kernels}_fake.cpp)
  # As a dependency it is already loaded when dlopen asks for its name, real driver or not.
  target_link_libraries(${kernels}_fake INTERFACE $<TARGET_OBJECTS:fake_cuda> nodebench_cuda
    -Wl,--push-state,--no-as-needed fake_nvml -Wl,--pop-state)
endfunction()

# nodebench_fake_executable(NAME MAIN KERNELS LIBRARY...): the program NAME on the fake runtime, in
# fake/ beside bin/. A command-line test runs it as "../fake/NAME".
function(nodebench_fake_executable name main kernels)
  nodebench_fake_kernels(${kernels})
  add_executable(fake_${name} ${main})
  target_link_libraries(fake_${name} PRIVATE ${ARGN} ${kernels}_fake)
  set_target_properties(fake_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake)
endfunction()

# nodebench_gpu_test(NAME KERNELS target SOURCES file... LIBRARIES target...): GoogleTest cases that
# hold on any GPU. ctest runs them as NAME on the fake runtime. gpu_tests/NAME (target NAME_gpu) has
# the real one, and scripts/gpu-check runs it.
function(nodebench_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" KERNELS "SOURCES;LIBRARIES")
  add_library(${name}_cases OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_cases PUBLIC test_support nodebench_cuda ${arg_LIBRARIES})
  # The fixtures are in the working folder, here and on the machine with the GPU.
  target_compile_options(${name}_cases PRIVATE
    -UNODEBENCH_FIXTURES "-DNODEBENCH_FIXTURES=\"fixtures\"")
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tests/fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures SYMBOLIC)

  nodebench_fake_kernels(${arg_KERNELS})
  nodebench_test(${name} LIBRARIES ${name}_cases ${arg_KERNELS}_fake)

  add_executable(${name}_gpu)
  target_link_libraries(${name}_gpu PRIVATE ${name}_cases ${arg_KERNELS})
  set_target_properties(${name}_gpu PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gpu_tests)
endfunction()
