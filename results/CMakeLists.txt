add_library(nodebench_results STATIC
  csv.cpp
  figure.cpp
  result_file.cpp
  statistics.cpp
  table.cpp)
target_link_libraries(nodebench_results PUBLIC nodebench_common)
