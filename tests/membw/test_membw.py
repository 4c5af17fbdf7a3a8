import pytest
from conftest import FIXTURES, measure, plan, repetitions, run, warnings

MIB = 2**20
ARRAYS = {"copy": 2, "scale": 2, "add": 3, "triad": 3, "write": 1, "read": 1, "dot": 2}
# 128 MiB of L3 and 16 MiB of L2.
MACHINE = f"--topology={FIXTURES}/topologies/two-sockets-smt.xml"


def test_the_default_cases():
    storing = [
        f"membw/{kernel}/stores:{stores}"
        for kernel in ["copy", "scale", "add", "triad", "write"]
        for stores in ["regular", "streaming"]
    ]
    assert [case["name"] for case in plan("membw")] == [*storing, "membw/read", "membw/dot"]


def test_rates_are_useful_bytes_over_wall_time():
    result = measure("membw", "--size=1MiB", "--threads=1,2", "--pin=none")
    assert "arrays_in_cache" in warnings(result)
    assert len(repetitions(result)) == 12 * 2 * 2
    for row in repetitions(result):
        arrays = ARRAYS[row["name"].split("/")[1]]
        seconds = row["real_time"] / 1e9
        assert row["bytes_per_second"] * seconds == pytest.approx(arrays * MIB)
        traffic = (arrays + 1) * MIB if "stores:regular" in row["name"] else 0
        if (
            "traffic_bytes_per_second" in row
            or "EPYC" in result["context"]["nodebench"]["machine"]["cpu_model"]
        ):
            assert row.get("traffic_bytes_per_second", 0) * seconds == pytest.approx(traffic)


def test_sizes_are_64_bit():
    (case,) = plan("membw", "--size=24GiB", "--max-memory=70G", "--benchmark_filter=add.*regular")
    assert case["footprint_bytes"] == 3 * 24 * 2**30
    assert "needs 72 GiB" in case["skip"]


@pytest.mark.parametrize("size", ["0", "-1", "1XB", str(2**62)])
def test_a_bad_size_is_named(size):
    assert f"'{size}'" in run("membw", "--size", size, status=2).stderr


def test_default_arrays_outgrow_the_cache_or_say_so():
    assert {case["footprint_bytes"] for case in plan("membw", MACHINE)} == {12 * 144 * MIB}
    short = [MACHINE, "--max-memory=1GiB"]
    assert all(c["footprint_bytes"] <= 2**30 and not c["skip"] for c in plan("membw", *short))
    assert "to fit in memory" in run("membw", "--plan", *short).stderr
    assert all(case["skip"] for case in plan("membw", MACHINE, "--max-memory=500MiB"))


def test_scopes():
    cases = plan("membw", MACHINE, "--scope=node,socket,core", "--benchmark_filter=read")
    assert [(case["name"], case["cpus"], case["memory_nodes"]) for case in cases] == [
        ("membw/read", list(range(16)), [0, 1, 2, 3]),
        ("membw/read/scope:socket", list(range(8)), [0, 1]),
        ("membw/read/scope:core", [0], [0]),
        ("membw/read/scope:socket/socket:1", list(range(8, 16)), [2, 3]),
    ]


def test_plain_loops_do_not_claim_streaming_stores():
    result = measure("membw", "--size=1MiB", "--isa=compiler", "--benchmark_filter=triad")
    assert all("regular" in row["name"] for row in result["benchmarks"])
    assert "no streaming stores" in result["context"]["nodebench"]["skipped"][0]["reason"]


def test_small_pages_are_obeyed():
    result = measure("membw", "--size=16MiB", "--pages=small", "--benchmark_filter=read")
    assert repetitions(result)[0]["huge_page_share"] == 0
