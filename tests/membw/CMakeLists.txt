nodebench_test(membw_test SOURCES kernels_test.cpp LIBRARIES membw_lib)
nodebench_cli_test(test_membw.py)
