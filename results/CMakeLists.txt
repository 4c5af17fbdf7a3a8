add_library(nodebench_results STATIC
  cache_chart.cpp
  cache_insights.cpp
  cache_levels.cpp
  csv.cpp
  curve.cpp
  curve_model.cpp
  export.cpp
  figure.cpp
  headlines.cpp
  input_text.cpp
  insights.cpp
  json_text.cpp
  memory_insights.cpp
  noise.cpp
  read.cpp
  result_file.cpp
  roofline.cpp
  row_json.cpp
  statistics.cpp
  stencil_sweep.cpp
  summary.cpp
  table.cpp)
add_subdirectory(import)
target_link_libraries(nodebench_results PUBLIC nodebench_common)
