# nodebench_library(NAME SOURCE...): a static library of the current folder. The headers of that
# top-level folder can be included only by targets that link the library, so an #include against
# the direction of the dependencies does not compile.
function(nodebench_library name)
  add_library(${name} STATIC ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "/.*" "" folder ${folder})
  set(headers ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${headers}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
endfunction()

# nodebench_executable(NAME SOURCE LIBRARY...): a program in bin/.
function(nodebench_executable name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# nodebench_manifest([SOURCE...]): the library FOLDER_manifest, which the suite and the driver both
# link. It has manifest.cpp, what that needs, and charts.json as `charts` in "FOLDER/charts.hpp".
function(nodebench_manifest)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  nodebench_library(${folder}_manifest manifest.cpp ${ARGN})
  target_link_libraries(${folder}_manifest PUBLIC nodebench_results)
  nodebench_untimed(${folder}_manifest)
  set_property(GLOBAL APPEND PROPERTY nodebench_manifests ${folder}_manifest)

  file(READ charts.json charts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS charts.json)
  file(CONFIGURE OUTPUT generated/${folder}/charts.hpp @ONLY
    CONTENT [[constexpr const char* charts = R"json(@charts@)json";]])
  target_include_directories(${folder}_manifest SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

# nodebench_suite(NAME SOURCE...): the executable NAME from main.cpp, and the library NAME_lib from
# the other sources, which the tests link too.
function(nodebench_suite name)
  nodebench_library(${name}_lib ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  target_link_libraries(${name}_lib PUBLIC nodebench_kernels ${folder}_manifest)
  nodebench_executable(${name} main.cpp ${name}_lib)
  set_property(GLOBAL APPEND PROPERTY nodebench_suites ${name})
endfunction()

# nodebench_untimed(TARGET...): nothing in these runs while a clock does. A Release build optimises
# them less, which is quicker.
set(NODEBENCH_UNTIMED_FLAGS -O2 CACHE STRING "In a Release build, for the code that is not timed")
function(nodebench_untimed)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${NODEBENCH_UNTIMED_FLAGS}>)
  endforeach()
endfunction()
