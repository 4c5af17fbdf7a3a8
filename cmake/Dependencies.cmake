# The libraries that every build needs. hwloc, libnuma and OpenMP are the site's; the small ones are
# too where it has them, and are otherwise built from a pinned commit.

option(NODEBENCH_FETCH "Fetch the small libraries that are not installed" ON)
set(NODEBENCH_SOURCES "$ENV{NODEBENCH_SOURCES}" CACHE PATH
  "The folder that cmake/Download.cmake filled, to fetch without a network")

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
nodebench_status(compiler on
  "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, ${CMAKE_CXX_COMPILER}")
nodebench_status(OpenMP on "${OpenMP_CXX_VERSION}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.4)
nodebench_status(hwloc on "${hwloc_VERSION}, ${hwloc_LIBDIR}")
pkg_check_modules(numa REQUIRED IMPORTED_TARGET numa)
nodebench_status(libnuma on "${numa_VERSION}, ${numa_LIBDIR}")

include(FetchContent)
include(${CMAKE_CURRENT_LIST_DIR}/Pins.cmake)

function(nodebench_fetch name)
  nodebench_pin(${name})
  string(TOUPPER ${name} upper)
  if(NOT NODEBENCH_FETCH)
    message(FATAL_ERROR "${name} is missing or too old, and NODEBENCH_FETCH is off")
  elseif(NODEBENCH_SOURCES)
    # Relative to the folder that cmake was started in.
    cmake_path(ABSOLUTE_PATH NODEBENCH_SOURCES BASE_DIRECTORY "$ENV{PWD}")
    set_property(CACHE NODEBENCH_SOURCES PROPERTY VALUE ${NODEBENCH_SOURCES})
    set(FETCHCONTENT_SOURCE_DIR_${upper} ${NODEBENCH_SOURCES}/${name}-${version})
    if(NOT EXISTS ${FETCHCONTENT_SOURCE_DIR_${upper}}/CMakeLists.txt)
      message(FATAL_ERROR "${NODEBENCH_SOURCES} has no ${name}-${version}. Fill it on a machine "
        "with a network: cmake -P cmake/Download.cmake FOLDER")
    endif()
  elseif(NOT EXISTS ${FETCHCONTENT_BASE_DIR}/${name}-build)
    message(NOTICE "Fetching ${name} ${version}; without a network, see docs/install.md")
  endif()
  FetchContent_Declare(${name} URL ${url} TLS_VERIFY ON INACTIVITY_TIMEOUT 30
    DOWNLOAD_EXTRACT_TIMESTAMP OFF SYSTEM)

  # Static libraries alone: none of their tests, warnings or installed files.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  foreach(option BUILD_SHARED_LIBS CMAKE_COMPILE_WARNING_AS_ERROR CMAKE_UNITY_BUILD BUILD_TESTING
      FMT_MODULE
      BENCHMARK_ENABLE_TESTING BENCHMARK_ENABLE_INSTALL BENCHMARK_ENABLE_WERROR
      HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS FMT_INSTALL)
    set(${option} OFF)
  endforeach()
  FetchContent_MakeAvailable(${name})

  set(${name}_VERSION ${version} PARENT_SCOPE)
  string(TOLOWER ${name} lower)
  nodebench_status(${name} on "${version}, built from ${${lower}_SOURCE_DIR}")
endfunction()

macro(nodebench_find_or_fetch name oldest)
  find_package(${name} ${oldest} QUIET)
  if(${name}_FOUND)
    nodebench_status(${name} on "${${name}_VERSION}, ${${name}_DIR}")
  else()
    nodebench_fetch(${name})
  endif()
endmacro()

nodebench_find_or_fetch(benchmark 1.7)
nodebench_find_or_fetch(CLI11 2.1)
nodebench_find_or_fetch(fmt 9)
nodebench_find_or_fetch(nlohmann_json 3.11)
nodebench_find_or_fetch(tomlplusplus 3.3)

# Not every package of Highway has its CMake files.
pkg_check_modules(hwy QUIET IMPORTED_TARGET libhwy>=1.0.3)
if(hwy_FOUND)
  add_library(hwy::hwy ALIAS PkgConfig::hwy)
  nodebench_status(hwy on "${hwy_VERSION}, ${hwy_LIBDIR}")
else()
  nodebench_fetch(hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

# The sources include what fmt 9 asks for. Since 11, join is in ranges.h, and since 12.2 core.h
# lacks format.
add_library(nodebench_fmt INTERFACE)
target_link_libraries(nodebench_fmt INTERFACE fmt::fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_options(nodebench_fmt INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include fmt/ranges.h>")
endif()
