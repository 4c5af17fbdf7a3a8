"""The command line of an aarch64 build; .ci/arm runs this under qemu for each kind of CPU."""

import os

import pytest
from conftest import measure, repetitions, run, strict_json

ISA = os.environ.get("NODEBENCH_ARM_ISA")
pytestmark = pytest.mark.skipif(not ISA, reason="needs the set-up of .ci/arm")


def test_the_machine_is_described_as_it_is():
    ours = strict_json(run("node_topo", "--format=json").stdout)
    assert ours["system"]["architecture"] == "aarch64"
    assert ours["system"]["page_bytes"] == int(os.environ.get("QEMU_PAGESIZE", 4096))
    assert ours["software"]["isa"] == ISA
    assert "neon" in run("membw", "--isa=avx2", status=2).stderr


@pytest.mark.parametrize(
    "command, cases",
    [
        ("membw --size=192KiB", 12),
        ("membw --size=100001 --type=f32 --pages=small --isa=neon", 12),
        ("cache_sweep --min=64KiB --max=64KiB --benchmark_filter=latency", 1),
        ("stencil_sweep --domain-size 19 7 9 --type=f32,f64", 4),
    ],
)
def test_cases_run_and_verify(command, cases):
    rows = repetitions(measure(*command.split()))
    assert len({row["name"] for row in rows}) == cases
    assert not any("error_occurred" in row for row in rows)


def test_a_result_is_read_back_and_the_driver_finds_its_suites(tmp_path):
    out = tmp_path / "a.json"
    measure("membw", "--size=64KiB", "--benchmark_filter=read", f"--benchmark_out={out}")
    assert "membw/read" in run("nodebench", "show", "--all", out).stdout
    assert "membw" in run("nodebench", "run", "--plan", "--suites=membw").stdout


def test_no_traffic_is_claimed_for_stores_that_may_not_read():
    rows = repetitions(measure("membw", "--size=64KiB", "--benchmark_filter=triad/stores:regular"))
    assert "bytes_per_second" in rows[0] and "traffic_bytes_per_second" not in rows[0]
