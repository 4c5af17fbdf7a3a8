nodebench_test(membw_test SOURCES chain_test.cpp flops_test.cpp kernels_test.cpp LIBRARIES membw_lib)
nodebench_cli_test(test_membw.py test_memory_map.py)
