nodebench_test(cache_test SOURCES levels_test.cpp LIBRARIES cache_manifest)
nodebench_cli_test(test_cache_sweep.py)
