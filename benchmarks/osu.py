"""mpi_bench beside the OSU micro-benchmarks, on two ranks with the same binding."""

import os
import shutil
from pathlib import Path

from pairs import BIN, Contest, our_figure, output_of

MPIRUN = ["mpirun", "-n", "2", "--bind-to", "core"]
AS_ROOT = ["--allow-run-as-root"] if os.geteuid() == 0 else []


def pages() -> list[str]:
    """OSU does not ask for huge pages, which can double a copy between processes."""
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    return [] if setting.exists() and "[always]" in setting.read_text() else ["--pages=small"]


def ours(pattern: str, size: int, counter: str) -> float:
    flags = [f"--min={size}", f"--max={size}", f"--benchmark_filter=^mpi/{pattern}/", *pages()]
    return our_figure([*MPIRUN, *AS_ROOT, BIN / "mpi_bench", *flags], counter)


def theirs(program: str, size: int) -> float:
    return float(output_of([*MPIRUN, *AS_ROOT, program, "-m", f"{size}:{size}"]).split()[-1])


def bandwidth(name: str, size: int) -> Contest:
    return Contest(
        f"mpi/bandwidth {name}",
        "GB/s",
        lambda: ours("bandwidth", size, "bytes_per_second") / 1e9,
        lambda: theirs("osu_bw", size) / 1e3,
        at_least=0.95,
    )


def contests() -> list[Contest]:
    if not all(shutil.which(name) for name in ("osu_latency", "osu_bw", f"{BIN}/mpi_bench")):
        return []
    latency = Contest(
        "mpi/latency 8 B",
        "us",
        lambda: ours("latency", 8, "latency_ns") / 1e3,
        lambda: theirs("osu_latency", 8),
        at_most=1.05,
    )
    return [latency, bandwidth("64 KiB", 1 << 16), bandwidth("4 MiB", 1 << 22)]
