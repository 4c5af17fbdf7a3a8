add_library(nodebench_results STATIC
  cache_chart.cpp
  cache_insights.cpp
  cache_levels.cpp
  csv.cpp
  curve.cpp
  curve_model.cpp
  figure.cpp
  headlines.cpp
  insights.cpp
  memory_insights.cpp
  noise.cpp
  read.cpp
  result_file.cpp
  roofline.cpp
  statistics.cpp
  stencil_sweep.cpp
  summary.cpp
  table.cpp)
target_link_libraries(nodebench_results PUBLIC nodebench_common)
