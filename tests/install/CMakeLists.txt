nodebench_cli_test(test_install.py)
