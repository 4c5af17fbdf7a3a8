nodebench_cli_test(test_experiments.py UNSANITIZED)
nodebench_cli_test(test_slurm.py ALONE UNSANITIZED)
