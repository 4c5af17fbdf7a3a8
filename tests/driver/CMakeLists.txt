nodebench_cli_test(test_run.py)
