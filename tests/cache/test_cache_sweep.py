import pytest
from conftest import FIXTURES, measure, plan, repetitions, run

MACHINE = f"--topology={FIXTURES}/topologies/two-sockets-smt.xml"


def test_each_curve_counts_its_footprint_once():
    rows = repetitions(measure("cache_sweep", "--min=1M", "--max=1M"))
    assert {row["name"] for row in rows} == {"cache/latency/bytes:1048576"} | {
        f"cache/{kernel}/scope:{scope}/bytes:1048576"
        for kernel in ["read", "write", "copy"]
        for scope in ["core", "node"]
    }
    for row in rows:
        if "latency" in row["name"]:
            assert row["latency_ns"] * 1009 == pytest.approx(row["real_time"])
        else:
            assert row["bytes_per_second"] * row["real_time"] / 1e9 == pytest.approx(2**20)


def test_the_grid_is_fixed():
    cases = plan("cache_sweep", "--min=10000", "--max=32KiB", "--benchmark_filter=latency")
    sizes = [int(case["name"].split(":")[-1]) for case in cases]
    assert sizes == [10000, 12288, 16384, 22528, 32768]


def test_each_scope_goes_past_its_own_caches():
    core = plan("cache_sweep", MACHINE, "--benchmark_filter=read/scope:core")
    node = plan("cache_sweep", MACHINE, "--benchmark_filter=read/scope:node")
    assert (core[0]["footprint_bytes"], core[-1]["footprint_bytes"]) == (4096, 256 * 2**20)
    assert node[-1]["footprint_bytes"] == 2**30
    assert "1 KiB" in node[0]["skip"] and node[-1]["skip"] is None


@pytest.mark.parametrize(
    "flags, named",
    [("--min=2M --max=1M", "2097152"), ("--min=8", "1 KiB"), ("--points-per-octave=0", "'0'")],
)
def test_bad_ranges(flags, named):
    assert named in run("cache_sweep", *flags.split(), status=2).stderr
