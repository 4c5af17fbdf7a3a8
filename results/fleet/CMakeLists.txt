add_library(nodebench_fleet STATIC
  differences.cpp distribution.cpp fleet.cpp format_data.cpp format_text.cpp node.cpp phrases.cpp)
target_link_libraries(nodebench_fleet PUBLIC nodebench_compare)
