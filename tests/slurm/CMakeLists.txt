nodebench_cli_test(test_slurm.py test_experiments.py UNSANITIZED)
