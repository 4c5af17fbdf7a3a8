nodebench_executable(nodebench main.cpp nodebench_results)
target_sources(nodebench PRIVATE merge.cpp process.cpp run.cpp suites.cpp)
