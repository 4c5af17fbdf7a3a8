# nodebench_executable(NAME SOURCE LIBRARY...): a program in bin/.
function(nodebench_executable name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# nodebench_suite(NAME SOURCE...): the executable NAME from main.cpp, and the library NAME_lib from
# the other sources, which the tests link too.
function(nodebench_suite name)
  add_library(${name}_lib STATIC ${ARGN})
  target_link_libraries(${name}_lib PUBLIC nodebench_harness)
  nodebench_executable(${name} main.cpp ${name}_lib)
endfunction()

# nodebench_untimed(TARGET...): nothing in these runs while a clock does. A Release build optimises
# them less, which is quicker.
set(NODEBENCH_UNTIMED_FLAGS -O2 CACHE STRING "In a Release build, for the code that is not timed")
function(nodebench_untimed)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${NODEBENCH_UNTIMED_FLAGS}>)
  endforeach()
endfunction()
