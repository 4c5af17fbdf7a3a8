#!/usr/bin/env python3
"""Check mpi_bench against links of a known rate on the test bed. Needs root and Open MPI."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from pairs import BIN, output_of, verdict

CLUSTER = Path(__file__).parent.parent / "tests" / "testbeds" / "cluster.sh"


def on_cluster(*flags: str, **settings: str) -> Any:
    command = [
        str(CLUSTER),
        str(BIN / "mpi_bench"),
        *flags,
        "--pin=none",
        "--benchmark_format=json",
    ]
    return json.loads(output_of(command, RATE="200mbit", LIMIT="120", **settings))


def measures_the_rate() -> bool:
    result = on_cluster("--min=64KiB", "--max=64KiB", "--benchmark_filter=^mpi/bandwidth/")
    rows = [row for row in result["benchmarks"] if row["run_type"] == "iteration"]
    megabits = statistics.median(row["bytes_per_second"] for row in rows) * 8 / 1e6
    name = rows[0]["name"]
    return verdict(
        f"{name}: {megabits:.1f} Mbit/s; target another host at 200 within 10%",
        "/distance:network" in name and 180 <= megabits <= 220,
    )


def names_the_slow_host() -> bool:
    result = on_cluster("--matrix", "--max=32KiB", HOSTS="4", SLOW_HOST="3", SLOW_RATE="50mbit")
    surveys = result["context"]["nodebench"]["mpi"]["matrix"].values()
    named = {host for survey in surveys for host in survey["slow_hosts"]}
    return verdict(
        f"four hosts, node3 at 50 Mbit/s: named {sorted(named)}; target node3 alone",
        named == {"node3"},
    )


if __name__ == "__main__":
    sys.exit(0 if all([measures_the_rate(), names_the_slow_host()]) else 1)
