# nodebench_mpi exists in every build. Only with MPI does it define NODEBENCH_HAS_MPI, and only
# then may calls.hpp be included.
nodebench_library(nodebench_mpi cuda_aware.cpp launcher.cpp)
target_link_libraries(nodebench_mpi PUBLIC nodebench_harness
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

if(NODEBENCH_HAS_MPI)
  target_sources(nodebench_mpi PRIVATE calls.cpp library.cpp world.cpp)
  target_link_libraries(nodebench_mpi PUBLIC MPI::MPI_CXX)
  target_compile_definitions(nodebench_mpi PUBLIC NODEBENCH_HAS_MPI)
else()
  target_sources(nodebench_mpi PRIVATE absent.cpp)
endif()
