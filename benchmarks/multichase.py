"""cache_sweep's latency beside Google's multichase."""

import shutil

from pairs import BIN, Contest, cache_bytes, our_figure, output_of


def contest(level: int) -> Contest:
    size = cache_bytes(level) // 4
    ours = [str(BIN / "cache_sweep"), f"--min={size}", f"--max={size}"]
    ours += ["--benchmark_filter=latency", "--benchmark_min_time=0.1"]
    # The mean of two samples, as ours is no best case either, through every line, in huge pages.
    theirs = ["multichase", "-a", "-n", "2", "-s", "64", "-H", "-m", str(size)]
    return Contest(
        f"multichase latency L{level}",
        "ns",
        lambda: our_figure(ours, "latency_ns"),
        lambda: float(output_of(theirs)),
        at_least=0.95,
        at_most=1.05,
    )


def contests() -> list[Contest]:
    return [contest(1), contest(2)] if shutil.which("multichase") else []
