#!/usr/bin/env python3
"""Plant a cause in a real run, and check that the measured figures show it. Needs Open MPI and a
build with the tests."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pairs import BIN, our_figure, output_of, verdict

Command = list[str | Path]

TESTS = BIN.parent / "tests"
MEMBW = BIN / "membw"
IN_L1 = ["--size=8KiB", "--scope=core", "--benchmark_filter=^membw/(triad/stores:regular|dot)"]
ON_ONE_CPU = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
MPIRUN = ["mpirun", "-n", "2", "--bind-to", "none", "--oversubscribe"]
MPIRUN += ["--allow-run-as-root"] if os.getuid() == 0 else []
TCP = "env OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo".split()


def mpi(case: str, size: str, program: Path = BIN / "mpi_bench") -> Command:
    return [*MPIRUN, program, f"--min={size}", f"--max={size}", f"--benchmark_filter=^mpi/{case}/"]


@contextlib.contextmanager
def neighbours(count: int) -> Iterator[None]:
    command = [*ON_ONE_CPU, "sh", "-c", "while :; do :; done"]
    spinners = [subprocess.Popen(command) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def explains(code: str, usual: Command, planted: Command, busy_neighbours: int = 0) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/usual.json", f"{folder}/planted.json"]
        output_of([*usual, "--benchmark_min_time=0.04", f"--benchmark_out={files[0]}"])
        with neighbours(busy_neighbours):
            output_of([*planted, "--benchmark_min_time=0.04", f"--benchmark_out={files[1]}"])
        found = json.loads(output_of([BIN / "nodebench", "explain", *files, "--format=json"]))
    codes = [cause["code"] for cause in found["causes"]]
    return verdict(f"explain gives {codes}; target {code} first", codes[:1] == [code])


def causes() -> Iterator[bool]:
    flops: Command = [MEMBW, "--peak-flops", "--benchmark_filter=^membw/flops(/type:f32)?$"]
    in_l1: Command = [MEMBW, *IN_L1]
    dot: Command = [MEMBW, "--scope=core", "--benchmark_filter=^membw/dot"]
    debug: Command = [TESTS / "compare" / "unoptimised_membw", *IN_L1, "--isa=compiler"]
    latency, bandwidth = mpi("latency", "8"), mpi("bandwidth", "256KiB")
    yielding = ["env", "OMPI_MCA_mpi_yield_when_idle=1"]
    yield explains("fewer_cpus", flops, [*ON_ONE_CPU, *flops])
    yield explains("narrower_simd", in_l1, [*in_l1, "--isa=sse4"])
    yield explains("arrays_in_cache", dot, [*dot, "--size=8KiB"])
    yield explains("busy_neighbour", [*ON_ONE_CPU, *in_l1], [*ON_ONE_CPU, *in_l1], 2)
    yield explains("unoptimised_build", [*in_l1, "--isa=compiler"], debug)
    yield explains("shared_cpus", latency, [*ON_ONE_CPU, *yielding, *latency])
    yield explains("tcp", latency, [*TCP, *latency])
    # The kernel pins every page of a message that it copies between ranks.
    yield explains("small_pages", [*bandwidth, "--pages=huge"], [*bandwidth, "--pages=small"])


def warns_of_tcp() -> bool:
    result = json.loads(output_of([*TCP, *mpi("latency", "8"), "--benchmark_format=json"]))
    codes = [warning["code"] for warning in result["context"]["nodebench"]["warnings"]]
    return verdict(
        f"TCP within a host warns of {codes}; target on_node_tcp", "on_node_tcp" in codes
    )


def tells_overlap() -> bool:
    command = mpi("overlap", "1024", TESTS / "interconnect" / "faulty_mpi_bench")
    blocking, background = (
        our_figure(
            ["env", f"FAULT={fault}", *command, "--benchmark_repetitions=25"], "overlap_percent"
        )
        for fault in ("slow", "far")
    )
    return verdict(
        f"overlap: {blocking:.0f}% where sends block and {background:.0f}% where they go on in the"
        " background; target 50% between them",
        blocking < 50 < background,
    )


if __name__ == "__main__":
    sys.exit(0 if all([*causes(), warns_of_tcp(), tells_overlap()]) else 1)
