nodebench_test(cache_test SOURCES chain_test.cpp LIBRARIES cache_sweep_lib)
nodebench_cli_test(test_cache_sweep.py)
