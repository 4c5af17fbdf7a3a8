nodebench_manifest(chart.cpp curve.cpp insights.cpp levels.cpp)
nodebench_suite(cache_sweep core_to_core.cpp loaded_latency.cpp plan.cpp tlb.cpp)
