nodebench_cli_test(test_experiments.py UNSANITIZED)
nodebench_cli_test(test_acceptance.py test_slurm.py ALONE UNSANITIZED)
