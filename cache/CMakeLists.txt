nodebench_suite(cache_sweep chain.cpp latency.cpp plan.cpp)
target_link_libraries(cache_sweep_lib PUBLIC membw_lib)
