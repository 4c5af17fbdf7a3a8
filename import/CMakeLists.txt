file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nodebench_library(nodebench_import ${sources})
target_link_libraries(nodebench_import PUBLIC nodebench_results)
