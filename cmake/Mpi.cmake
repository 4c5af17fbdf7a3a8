# MPI is optional. NODEBENCH_HAS_MPI says whether this build has it; choose another library, and with
# it the launcher that `nodebench run` uses, by -DMPI_HOME=PREFIX or -DMPI_EXECUTABLE_SUFFIX=.mpich.

nodebench_optional(MPI "Use MPI")

set(NODEBENCH_HAS_MPI OFF)
if(NOT NODEBENCH_MPI)
  nodebench_go_without(MPI "NODEBENCH_MPI is off")
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Only the C interface is used")
find_package(MPI 3.0 COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  nodebench_go_without(MPI "no working MPI 3; for mpi_bench, load its module or set MPI_HOME")
  return()
endif()
set(NODEBENCH_HAS_MPI ON)
nodebench_status(MPI on "${MPI_CXX_VERSION}, ${MPI_CXX_COMPILER}, started by ${MPIEXEC_EXECUTABLE}")
