nodebench_cli_test(test_check.py test_fleet.py)
