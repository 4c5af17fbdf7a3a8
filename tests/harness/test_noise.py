import subprocess

from conftest import CPUS, measure, repetitions, warnings

CASE = ["--size=1MiB", "--benchmark_filter=read", "--threads=1"]


def test_a_busy_neighbour_shows_in_the_counters():
    with subprocess.Popen(
        ["taskset", "-c", str(CPUS[0]), "sh", "-c", "while :; do :; done"]
    ) as hog:
        try:
            result = measure("membw", *CASE, f"--cpus={CPUS[0]}", "--benchmark_min_time=0.1")
        finally:
            hog.kill()
    row = repetitions(result)[0]
    assert row["context_switches"] > 0
    assert row["cpu_wait_share"] > 0.05


def test_counters_are_given_or_their_absence_is_explained():
    result = measure("membw", *CASE, "--counters")
    assert ("cycles" in repetitions(result)[0]) != (
        "cycles" in warnings(result).get("no_counters", "")
    )
