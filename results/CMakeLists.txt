nodebench_library(nodebench_results
  case_name.cpp doubts.cpp figure.cpp figure_table.cpp headlines.cpp insights.cpp json_text.cpp
  manifest.cpp noise.cpp parts.cpp read.cpp result_file.cpp roofline.cpp row_json.cpp saving.cpp
  statistics.cpp store_headlines.cpp)
target_link_libraries(nodebench_results PUBLIC nodebench_common)

# The program finds the reference machines in ../share/nodebench, built or installed.
foreach(folder machines measured)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/results/${folder}/*.json)
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/nodebench/${folder})
  file(COPY ${files} DESTINATION ${PROJECT_BINARY_DIR}/share/nodebench/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  install(FILES ${files} DESTINATION share/nodebench/${folder} COMPONENT machines)
endforeach()
