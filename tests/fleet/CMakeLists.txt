nodebench_cli_test(test_check.py PARALLEL test_fleet.py)
