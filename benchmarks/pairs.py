"""Compare nodebench with a peer in alternating pairs, which cancels a machine's drift."""

import json
import math
import os
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

BIN = Path(os.environ.get("NODEBENCH_BIN", Path(__file__).parent.parent / "build" / "bin"))


@dataclass(frozen=True)
class Contest:
    """Two ways to measure one figure, and the bounds that ours / theirs must keep."""

    name: str
    unit: str
    ours: Callable[[], float]
    theirs: Callable[[], float]
    at_least: float = 0.0
    at_most: float = float("inf")


def output_of(command: Sequence[str | Path], **environment: str) -> str:
    """Run a command and return its stdout; a failure shows its stderr."""
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def our_figure(command: Sequence[str | Path], counter: str) -> float:
    """The median of a counter, from a suite's command that measures exactly one case."""
    rows = json.loads(output_of([*command, "--benchmark_format=json"]))["benchmarks"]
    names = {row["run_name"] for row in rows}
    if len(names) != 1:
        raise RuntimeError(f"expected one case, got {sorted(names)}")
    return statistics.median(float(row[counter]) for row in rows if row["run_type"] == "iteration")


def cache_bytes(level: int) -> int:
    caches = json.loads(output_of([BIN / "node_topo", "--json"]))["machine"]["caches"]
    return next(int(cache["bytes"]) for cache in caches if cache["level"] == level)


def verdict(text: str, met: bool) -> bool:
    print(f"{text}: {'met' if met else 'MISSED'}", flush=True)
    return met


def hold(contest: Contest, pairs: int) -> bool:
    """Run the pairs, print one line, and say whether the median ratio keeps its bounds."""
    results = [(contest.ours(), contest.theirs()) for _ in range(pairs)]
    ratios = [ours / theirs for ours, theirs in results]
    ratio = statistics.median(ratios)
    met = contest.at_least <= ratio <= contest.at_most
    ours, theirs = (statistics.median(side) for side in zip(*results))
    bounds = [f">= {contest.at_least}"] if contest.at_least else []
    bounds += [f"<= {contest.at_most}"] if math.isfinite(contest.at_most) else []
    bound = " and ".join(bounds)
    print(
        f"{contest.name:34} ours {ours:8.4g} peer {theirs:8.4g} {contest.unit:8}"
        f" ratio {ratio:5.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        f" target {bound}: {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met
