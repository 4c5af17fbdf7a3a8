# MPI is optional. NODEBENCH_HAS_MPI says whether this build has it; choose another library, and with
# it the launcher that `nodebench run` uses, by -DMPI_HOME=PREFIX or -DMPI_EXECUTABLE_SUFFIX=.mpich.

option(NODEBENCH_MPI "Use MPI if it is found" ON)

set(NODEBENCH_HAS_MPI OFF)
if(NODEBENCH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Only the C interface is used")
  find_package(MPI 3.0 COMPONENTS CXX)
  set(NODEBENCH_HAS_MPI ${MPI_CXX_FOUND})
endif()
if(NOT NODEBENCH_HAS_MPI)
  message(STATUS "Without MPI: no mpi_bench, and stencil_sweep runs as one rank")
endif()
