nodebench_cli_test(test_run.py PARALLEL test_export.py test_import.py test_read.py test_show.py)
