nodebench_cli_test(test_fleet.py)
nodebench_cli_test(test_check.py ALONE)
