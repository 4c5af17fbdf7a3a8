nodebench_cli_test(test_fleet.py test_check.py)
