nodebench_executable(nodebench main.cpp nodebench_results)
target_sources(nodebench PRIVATE
  merge.cpp mpi_launch.cpp plan.cpp process.cpp round.cpp run.cpp run_command.cpp scratch.cpp
  show_command.cpp suites.cpp)
set_property(SOURCE mpi_launch.cpp PROPERTY COMPILE_DEFINITIONS
  NODEBENCH_MPIEXEC="${MPIEXEC_EXECUTABLE}")
