nodebench_cli_test(test_run.py test_show.py)
