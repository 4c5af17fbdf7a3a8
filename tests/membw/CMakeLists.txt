nodebench_test(membw_test SOURCES flops_test.cpp LIBRARIES membw_lib)
nodebench_cli_test(test_membw.py test_memory_map.py)
