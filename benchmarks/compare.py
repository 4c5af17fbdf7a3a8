#!/usr/bin/env python3
"""Check the time of `nodebench compare` on a standard file, and at ten times the size."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pairs import BIN


def cost(path: Path) -> tuple[float, float]:
    """Seconds and megabytes of comparing every case of the file with itself."""
    start = time.monotonic()
    command = [str(BIN / "nodebench"), "compare", "--all", str(path), str(path)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6


def write_tenfold(source: Path, target: Path) -> None:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    if os.fork() != 0:
        os.wait()
        return
    result = json.loads(source.read_text())
    result["benchmarks"] = [
        row | {key: f"copy{copy}-{row[key]}" for key in ("name", "run_name") if copy > 0}
        for copy in range(10)
        for row in result["benchmarks"]
    ]
    target.write_text(json.dumps(result))
    os._exit(0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="from `nodebench run --preset standard`")
    path = parser.parse_args().file
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder) / "large.json"
        write_tenfold(path, large)
        costs = [cost(path) + cost(large) for _ in range(5)]
    seconds, megabytes, more_seconds, more_megabytes = (
        statistics.median(column) for column in zip(*costs)
    )
    slower, larger = more_seconds / seconds, more_megabytes / megabytes
    checks = {
        f"{path.stat().st_size / 1e6:.1f} MB: {seconds:.2f} s; target under 1": seconds < 1,
        f"ten times that: {slower:.1f} times the time; target at most 13": slower <= 13,
        f"and {larger:.1f} times {megabytes:.0f} MB of memory; target at most 13": larger <= 13,
    }
    for text, met in checks.items():
        print(f"{text}: {'met' if met else 'MISSED'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
