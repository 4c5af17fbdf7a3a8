nodebench_cli_test(test_install.py test_providing.py UNSANITIZED)
