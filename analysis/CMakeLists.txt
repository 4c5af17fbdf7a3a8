nodebench_library(nodebench_analysis
  compare/cases.cpp compare/comparison.cpp compare/gate.cpp compare/inference.cpp compare/lines.cpp
  compare/machines.cpp compare/operand.cpp compare/setup.cpp explain/causes.cpp
  explain/cpu_causes.cpp explain/explain.cpp explain/gaps.cpp explain/memory_causes.cpp
  explain/mpi_causes.cpp fleet/differences.cpp fleet/distribution.cpp fleet/fleet.cpp
  fleet/node.cpp)
target_link_libraries(nodebench_analysis PUBLIC nodebench_results PRIVATE Threads::Threads)
