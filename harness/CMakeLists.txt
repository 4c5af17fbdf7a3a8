nodebench_library(nodebench_harness
  assign_gpus.cpp benchmark_flags.cpp context.cpp estimate.cpp host_tasks.cpp inspect.cpp isa.cpp
  measure.cpp observe.cpp options.cpp plan.cpp report.cpp schedule.cpp setup.cpp signal_watch.cpp
  suite.cpp watchdog.cpp world.cpp)
target_link_libraries(nodebench_harness
  PUBLIC nodebench_results nodebench_topo hwy::hwy
  PRIVATE benchmark::benchmark Threads::Threads)

nodebench_executable(node_topo node_topo.cpp nodebench_harness)
