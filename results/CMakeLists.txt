add_library(nodebench_results STATIC
  cache_chart.cpp
  csv.cpp
  curve_model.cpp
  figure.cpp
  headlines.cpp
  read.cpp
  result_file.cpp
  statistics.cpp
  stencil_sweep.cpp
  summary.cpp
  table.cpp)
target_link_libraries(nodebench_results PUBLIC nodebench_common)
