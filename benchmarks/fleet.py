#!/usr/bin/env python3
"""Check the time, memory and accuracy of `nodebench fleet` on 10,000 generated files."""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from pairs import BIN, output_of
from synthetic_fleet import TEMPLATE, generate

NODES = 10_000


def evict(folder: Path) -> None:
    """Drop the files from the page cache, as they would be on a login node."""
    os.sync()
    for path in folder.iterdir():
        with path.open() as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = ",\n".join(json.dumps(row) for row in TEMPLATE["benchmarks"])
        planted = generate(folder, NODES, seed, rows)
        size = sum(path.stat().st_size for path in folder.iterdir())
        evict(folder)
        start = time.monotonic()
        survey = json.loads(output_of([BIN / "nodebench", "fleet", folder, "--format=json"]))
        seconds = time.monotonic() - start
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    named = {node["host"] for group in survey["groups"] for node in group["standouts"]}
    found = len(planted & set(survey["bad_hosts"]))
    accused = 100 * len(named - planted) / (NODES - len(planted))

    print(f"{NODES} files, {size / 1e9:.1f} GB")
    checks = {
        f"{seconds:.1f} s; target at most 30": seconds <= 30,
        f"{megabytes:.0f} MB; target at most 1000": megabytes <= 1000,
        f"{found} of {len(planted)} laggards found; target all": found == len(planted),
        f"{accused:.2f}% of healthy nodes named; target under 0.1%": accused < 0.1,
    }
    for text, met in checks.items():
        print(f"{text}: {'met' if met else 'MISSED'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
