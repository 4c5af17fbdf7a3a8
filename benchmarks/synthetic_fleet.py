"""Result files of made-up nodes, for the tests and the benchmark of `nodebench fleet`."""

import json
import random
from pathlib import Path
from typing import Any

FIXTURE = Path(__file__).parent.parent / "tests" / "fixtures" / "results" / "schema-1.json"
TEMPLATE = json.loads(FIXTURE.read_text())

# Every headline, since each is a chance to accuse a healthy node.
KEYS = [
    *(f"memory.{what}.{on}" for what in ("triad", "read") for on in ("node", "socket", "core")),
    *(f"l{level}.{what}" for what in ("read", "latency") for level in (1, 2, 3)),
    "memory.latency",
    *(f"flops.{kind}.{on}" for on in ("node", "core") for kind in ("f64", "f32")),
    *(f"stencil.{layout}.{at}" for layout in ("ifirst", "kfirst") for at in ("best", "memory")),
    *(f"mpi.{what}.{to}" for what in ("latency", "bandwidth") for to in ("nearest", "farthest")),
    *(f"gpu.{what}" for what in "triad flops.f64 flops.f32 h2d d2h peer stencil".split()),
]


def context(host: str, values: dict[str, float], **parts: Any) -> dict[str, Any]:
    """That of the fixture with these headlines. A dictionary in `parts` is merged into its like."""
    ours = TEMPLATE["context"]["nodebench"]
    like = ours["headlines"][0]
    ours = ours | {
        name: ours.get(name, {}) | part if isinstance(part, dict) else part
        for name, part in parts.items()
    }
    ours["headlines"] = [like | {"key": key, "value": value} for key, value in values.items()]
    return {**TEMPLATE["context"], "host_name": host, "nodebench": ours}


def write(path: Path, of_node: dict[str, Any], rows: str = "") -> None:
    path.write_text(f'{{\n"context": {json.dumps(of_node)},\n"benchmarks": [\n{rows}\n]\n}}\n')


def generate(folder: Path, nodes: int, seed: int = 1, rows: str = "") -> set[str]:
    """Two kinds of hardware at 2% noise. Returns the laggards, which are one node in a hundred.

    A laggard is 15% slower in just one headline, the hardest to find, and has the noise on top.
    """
    chance = random.Random(seed)
    laggards = set(chance.sample(range(nodes), nodes // 100))
    for number in range(nodes):
        model, typical = ("Second CPU", 70) if number % 4 == 0 else ("First CPU", 100)
        values = {key: typical * chance.gauss(1, 0.02) for key in KEYS}
        if number in laggards:
            key = chance.choice(KEYS)
            values[key] *= 1 / 0.85 if "latency" in key else 0.85
        host = f"nid{number:05}"
        write(folder / f"{host}.json", context(host, values, machine={"cpu_model": model}), rows)
    return {f"nid{number:05}" for number in laggards}
