"""explain on real runs, each with one cause planted."""

import contextlib
import functools
import json
import subprocess
import sys

import pytest
from conftest import BIN, CPUS, ROOT, SANITIZED, needs_two_cpus, repetitions, run
from made_up import causes, explain

sys.path.append(str(ROOT / "tests" / "interconnect"))

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers' own cost hides a cause")

SHORT = ["--benchmark_min_time=0.04", "--benchmark_repetitions=5"]
FLOPS = ["--peak-flops", "--benchmark_filter=^membw/flops(/threads:.*|/isa:sse4)?$"]
IN_L1 = ["--size=8KiB", "--scope=core", "--benchmark_filter=^membw/(triad/stores:regular|dot)"]


@pytest.fixture
def saved(tmp_path):
    def measure(name, program, *args, **options):
        path = tmp_path / f"{name}.json"
        run(program, *SHORT, *args, f"--benchmark_out={path}", **options)
        return path

    return measure


def assert_first(code, usual, planted):
    for order in ((usual, planted), (planted, usual)):
        found = explain(*order)
        assert [cause["code"] for cause in found["causes"]][:1] == [code], found
        assert found["causes"][0]["evidence"] and found["causes"][0]["try"]


def up_to_three_times(test):
    """A shared host may disturb one pair of runs more than the planted cause does."""

    @functools.wraps(test)
    def attempts(**fixtures):
        for _ in range(2):
            with contextlib.suppress(AssertionError):
                return test(**fixtures)
        return test(**fixtures)

    return attempts


def on(*cpus):
    return ["taskset", "-c", ",".join(map(str, cpus))]


@needs_two_cpus
@up_to_three_times
def test_fewer_cpus(saved):
    flags = ["--peak-flops", "--benchmark_filter=^membw/flops(/type:f32)?$"]
    usual = saved("usual", "membw", *flags)
    assert_first("fewer_cpus", usual, saved("one", "membw", *flags, launcher=on(CPUS[0])))


@up_to_three_times
def test_a_narrower_simd_target(saved):
    isas = json.loads(run("node_topo", "--json").stdout)["software"]["available_isas"]
    if "avx2" not in isas:
        pytest.skip("needs a target that is wider than another")
    usual = saved("usual", "membw", *IN_L1)
    assert_first("narrower_simd", usual, saved("narrow", "membw", *IN_L1, "--isa=sse4"))


@up_to_three_times
def test_arrays_that_fit_in_cache(saved):
    flags = ["--scope=core", "--benchmark_filter=^membw/dot"]
    small = saved("small", "membw", *flags, "--size=8KiB")
    assert_first("arrays_in_cache", saved("usual", "membw", *flags), small)


@up_to_three_times
def test_a_busy_neighbour(saved):
    usual = saved("usual", "membw", *IN_L1, launcher=on(CPUS[0]))
    spinners = [subprocess.Popen([*on(CPUS[0]), "sh", "-c", "while :; do :; done"]) for _ in "ab"]
    try:
        crowded = saved("crowded", "membw", *IN_L1, launcher=on(CPUS[0]))
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
    assert_first("busy_neighbour", usual, crowded)


@up_to_three_times
def test_an_unoptimised_build(saved):
    flags = [*IN_L1, "--isa=compiler"]
    debug = saved("debug", BIN.parent / "tests" / "compare" / "unoptimised_membw", *flags)
    assert_first("unoptimised_build", saved("usual", "membw", *flags), debug)


@pytest.fixture
def on_two_ranks(saved):
    if not (BIN / "mpi_bench").exists():
        pytest.skip("needs MPI")
    import ranks

    if not ranks.OPEN_MPI:
        pytest.skip("needs Open MPI")

    def measure(name, *args, case="latency", size="8", before=(), **options):
        flags = [f"--min={size}", f"--max={size}", ranks.only(case), *args]
        return saved(name, "mpi_bench", *flags, launcher=[*before, *ranks.mpirun(2)], **options)

    return measure


@needs_two_cpus
@up_to_three_times
def test_two_ranks_on_one_cpu(on_two_ranks):
    shared = on_two_ranks("shared", before=on(CPUS[0]), env={"OMPI_MCA_mpi_yield_when_idle": "1"})
    assert_first("shared_cpus", on_two_ranks("usual"), shared)


@needs_two_cpus
@up_to_three_times
def test_tcp_in_place_of_shared_memory(on_two_ranks):
    tcp = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    assert_first("tcp", on_two_ranks("usual"), on_two_ranks("tcp", env=tcp))


@needs_two_cpus
@up_to_three_times
def test_small_pages(on_two_ranks):
    """The kernel pins every page of a message that it copies between ranks."""
    paths = [
        on_two_ranks(pages, f"--pages={pages}", case="bandwidth", size="256KiB")
        for pages in ("huge", "small")
    ]
    huge, small = (repetitions(json.loads(path.read_text())) for path in paths)
    if huge[0]["huge_page_share"] < 0.9:
        pytest.skip("the kernel gave no huge pages")
    if min(row["real_time"] for row in small) < 1.25 * min(row["real_time"] for row in huge):
        pytest.skip("small pages cost little here")
    assert_first("small_pages", *paths)


def test_a_run_does_not_differ_from_itself(saved):
    usual = saved("usual", "membw", *IN_L1)
    assert causes(usual, usual) == []
