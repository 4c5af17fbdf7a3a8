"""Several tasks of a suite without MPI on one host."""

import os
import subprocess

import pytest
from conftest import BIN, CPUS, FAST, needs_two_cpus, repetitions, valid_result, warnings

pytestmark = needs_two_cpus
READ = [BIN / "membw", "--size=1MiB", "--benchmark_filter=read", *FAST]


def launch(folder, commands, output="--benchmark_out"):
    """As srun would, with one mask for all."""
    step = {"SLURM_STEP_NUM_TASKS": len(commands), "SLURM_JOB_ID": folder}
    tasks = []
    for index, command in enumerate(commands):
        env = step | {"SLURM_PROCID": index, "SLURM_LOCALID": index}
        words = ["taskset", "-c", f"{CPUS[0]},{CPUS[1]}", *command, f"{output}={folder}/%r.json"]
        variables = os.environ | {name: str(value) for name, value in env.items()}
        tasks.append(subprocess.Popen(map(str, words), env=variables, stdout=subprocess.DEVNULL))
    for task in tasks:
        task.wait(200)
    return [valid_result((folder / f"{n}.json").read_text()) for n in range(len(tasks))]


def cpus_of(results):
    return [result["context"]["nodebench"]["thread_cpus"] for result in results]


def test_unbound_tasks_divide_their_mask_and_wrap_around_evenly(tmp_path):
    two = launch(tmp_path, [READ] * 2)
    assert cpus_of(two) == [[[[cpu]]] for cpu in CPUS[:2]]
    assert not {"shared_cpus", "tasks_apart"} & warnings(two[0]).keys()
    four = launch(tmp_path, [READ] * 4)
    assert cpus_of(four) == cpus_of(two) * 2
    assert "shared_cpus" in warnings(four[0])


def test_no_task_starts_a_repetition_before_all_have_ended_the_last(tmp_path):
    flags = [
        "--benchmark_filter=read|dot",
        "--benchmark_repetitions=3",
        "--benchmark_min_time=0.01",
    ]
    commands = [[BIN / "membw", "--size=64M", *flags]] * 2
    first, second = map(repetitions, launch(tmp_path, commands))
    assert [row["iterations"] for row in first] == [row["iterations"] for row in second]
    starts = [sorted((a["start_time"], b["start_time"])) for a, b in zip(first, second)]
    assert len(starts) == 6 and sum(starts, []) == sorted(sum(starts, []))
    assert [row["real_time"] for row in first] != [row["real_time"] for row in second]


def test_a_case_that_only_one_task_has_is_marked(tmp_path):
    first, second = launch(tmp_path, [READ, [*READ, "--benchmark_filter=read|dot"]])
    assert "tasks_apart" not in warnings(first)
    apart = {row["name"] for row in repetitions(second) if "tasks_apart" in row["doubts"]}
    assert apart == {"membw/dot/size:1048576"}


def test_the_suites_of_a_run_keep_in_step_too(tmp_path):
    command = [BIN / "nodebench", "run", "--suites=membw", "--rounds=1", "--max-memory=20M"]
    results = launch(tmp_path, [command] * 2, output="--out")
    assert cpus_of(results) == [[[[cpu]]] for cpu in CPUS[:2]]
    assert "tasks_apart" not in warnings(results[0])


@pytest.mark.skipif(not (BIN.parent / "fake" / "gpu_bench").exists(), reason="needs CUDA")
def test_tasks_of_gpu_bench_each_keep_a_cpu_on_every_node(tmp_path):
    sockets = [
        "env",
        "HWLOC_THISSYSTEM=1",
        "HWLOC_SYNTHETIC=package:2 [numa(memory=2GiB)] core:1 pu:1",
    ]
    command = [*sockets, BIN.parent / "fake" / "gpu_bench", "--benchmark_filter=launch", *FAST]
    for result in launch(tmp_path, [command] * 2):
        assert result["context"]["nodebench"]["launch"]["cpus"] == "0-1"
