add_library(nodebench_compare STATIC
  cases.cpp causes.cpp comparison.cpp cpu_causes.cpp explain.cpp format_data.cpp format_text.cpp
  gaps.cpp gate.cpp inference.cpp lines.cpp machines.cpp machines_text.cpp memory_causes.cpp
  mpi_causes.cpp operand.cpp page.cpp setup.cpp)
target_link_libraries(nodebench_compare PUBLIC nodebench_results PRIVATE Threads::Threads)

# The program finds the reference machines in ../share/nodebench, built or installed.
foreach(folder machines measured)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/results/${folder}/*.json)
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/nodebench/${folder})
  file(COPY ${files} DESTINATION ${PROJECT_BINARY_DIR}/share/nodebench/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  install(FILES ${files} DESTINATION share/nodebench/${folder} COMPONENT machines)
endforeach()
