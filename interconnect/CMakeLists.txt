nodebench_suite(mpi_bench
  collectives.cpp conclusion.cpp distance.cpp layout.cpp links.cpp matrix.cpp memory.cpp
  one_sided.cpp overlap.cpp payload.cpp plan.cpp point_to_point.cpp schedule.cpp slots.cpp
  trial.cpp watchdog.cpp workload.cpp)
target_link_libraries(mpi_bench_lib PUBLIC nodebench_mpi)
