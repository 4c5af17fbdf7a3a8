# -DCMAKE_PROJECT_nodebench_INCLUDE=quick-build.cmake: a build for tests alone. It leaves the code
# that only handles flags and result files unoptimised, which halves the time.

function(quicken)
  foreach(target nodebench nodebench_common nodebench_results nodebench_compare nodebench_fleet
      nodebench_report)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endfunction()

cmake_language(DEFER CALL quicken)
