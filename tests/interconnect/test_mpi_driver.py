"""mpi_bench within `nodebench run`."""

import pytest
from conftest import CPUS, NO_LEAK_CHECK, mpirun, needs_two_cpus, repetitions, run, valid_result
from ranks import ours

RUN = ["run", "--suites=mpi_bench", "--rounds=1"]


@needs_two_cpus
def test_a_run_starts_the_ranks_itself_and_has_the_headlines(tmp_path):
    out = tmp_path / "out.json"
    done = run("nodebench", *RUN, "--out", out, "--threads=2", "--smt", launcher=NO_LEAK_CHECK)
    result = valid_result(out.read_text())
    cases = {line["key"]: line["case"] for line in ours(result)["headlines"]}
    for place in ("nearest", "farthest"):
        assert cases[f"mpi.latency.{place}"].startswith("mpi/latency/bytes:8/")
        assert cases[f"mpi.bandwidth.{place}"].startswith("mpi/bandwidth/bytes:4194304/")
    assert ours(result)["mpi"]["ranks"] == 2
    assert {row["round"] for row in repetitions(result)} == {1}
    assert "MPI latency" in done.stdout


@pytest.mark.parametrize(
    "launcher, reason",
    [(mpirun(1), "launchers do not nest"), (["taskset", "-c", CPUS[0]], "two cores")],
)
def test_it_is_skipped_where_it_cannot_be_started(tmp_path, launcher, reason):
    done = run("nodebench", *RUN, "--out", tmp_path / "out.json", launcher=launcher, status=1)
    assert reason in done.stderr
