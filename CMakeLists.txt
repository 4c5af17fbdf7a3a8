cmake_minimum_required(VERSION 3.25)
project(nodebench VERSION 0.1.0 LANGUAGES CXX)

option(NODEBENCH_TESTS "Build the tests" OFF)
option(NODEBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(NODEBENCH_SANITIZE "Build with ASan and UBSan" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(results)
add_subdirectory(topo)
add_subdirectory(harness)
add_subdirectory(membw)
add_subdirectory(cache)
add_subdirectory(driver)

if(NODEBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
