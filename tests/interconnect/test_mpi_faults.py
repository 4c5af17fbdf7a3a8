"""A run that goes wrong gives no wrong figure, ends, says why and keeps what it has."""

import signal
import subprocess

import pytest
from conftest import FAST, OPEN_MPI, mpirun, needs_open_mpi, needs_two_cpus, repetitions, run
from conftest import BIN, valid_result, warnings
from ranks import FAULTY, ONE_SIZE, PATTERNS, bench, by_pattern, only, ours, pattern_of, scripted
from ranks import the_error


def break_down(fault, rank, out, *flags, ranks=2):
    """Measures at 512 bytes and meets the fault at 1024."""
    command = [*mpirun(ranks), "env", f"FAULT={fault}", f"FAULTY_RANK={rank}", FAULTY, *FAST]
    command += ["--benchmark_min_time=3x"]
    command += ["--min=512", "--max=1024", f"--benchmark_out={out}", *flags]
    done = subprocess.run(map(str, command), capture_output=True, text=True, timeout=120)
    assert done.returncode != 0
    return done


def kept(out):
    result = valid_result(out.read_text())
    assert ours(result)["partial"] is True
    assert {row["name"].split("/")[2] for row in repetitions(result)} == {"bytes:512"}
    return result


@pytest.mark.parametrize("fault", ["idle", "zeros", "lose"])
@pytest.mark.parametrize("count", ["1x", "64x"])
def test_every_pattern_notices_a_planted_fault(fault, count):
    flags = [*ONE_SIZE, f"--benchmark_min_time={count}"]
    result = bench(*flags, program=FAULTY, env={"FAULT": fault}, status=1)
    failed = [row for row in result["benchmarks"] if pattern_of(row) != "barrier"]
    assert {pattern_of(row) for row in failed} == PATTERNS - {"barrier"}
    for row in failed:
        assert "wrong data arrived" in row["error_message"]
        assert not {"bytes_per_second", "latency_ns"} & row.keys()
    assert by_pattern(result)["barrier"]["latency_ns"] > 0


def test_a_stuck_case_names_itself_and_the_rank(tmp_path):
    out = tmp_path / "out.json"
    error = the_error(break_down("hang", 1, out, only("latency"), "--timeout=2"))
    assert "mpi/latency/bytes:1024" in error and "waited 2 s for rank 1 (" in error
    assert ours(kept(out))["mpi"]["ended_by"]["code"] == "timeout"


def test_a_stopped_rank_is_named_among_many(tmp_path):
    out = tmp_path / "out.json"
    error = the_error(break_down("stop", 2, out, only("allreduce"), "--timeout=3", ranks=3))
    assert "mpi/allreduce/bytes:1024" in error
    assert "; rank 2 (" in error and "was stopped" in error
    kept(out)


def test_another_rank_steps_in_if_the_first_is_stopped(tmp_path):
    error = the_error(break_down("stop", 0, tmp_path / "out.json", only("latency"), "--timeout=2"))
    assert "; rank 0 (" in error and "was stopped" in error


def test_a_killed_rank_ends_the_run(tmp_path):
    out = tmp_path / "out.json"
    done = break_down("kill", 1, out, only("latency"), "--timeout=1000")
    assert "signal 9" in done.stdout + done.stderr
    if OPEN_MPI:  # MPICH's launcher kills the others without warning
        kept(out)


def test_a_failing_call_names_itself_and_the_rank(tmp_path):
    done = break_down("error", 1, tmp_path / "out.json", only("latency"), "--timeout=1000")
    assert "MPI_Send failed on rank 1" in the_error(done)


def test_an_unwritable_output_ends_all_ranks_before_measuring(tmp_path):
    out = f"--benchmark_out={tmp_path}/missing/out.json"
    done = run("mpi_bench", out, "--benchmark_min_time=100", launcher=mpirun(3), status=2)
    assert "missing/out.json" in the_error(done)
    assert done.stdout == ""


def latency_with(env, size=1024):
    flags = [f"--min={size}", f"--max={size}", only("latency"), "--benchmark_min_time=100x"]
    return bench(*flags, program=FAULTY, env=env)


def test_rare_long_waits_show_in_the_tail_and_are_pointed_out():
    result = latency_with(scripted(600) | {"FAULT": "stall"})
    row = by_pattern(result)["latency"]
    assert (row["latency_p50_ns"], row["latency_p99_ns"]) == (300, 1e6)
    assert row["latency_ns"] == pytest.approx(0.9 * 300 + 0.1 * 1e6)
    assert "disturbed_ranks" in warnings(result)


@needs_two_cpus
def test_steady_shared_memory_gets_no_warning():
    assert not {"disturbed_ranks", "on_node_tcp"} & warnings(latency_with(scripted(600), 8)).keys()


@needs_open_mpi
@needs_two_cpus
def test_tcp_within_a_host_is_pointed_out():
    tcp = {"pml": "ob1", "btl": "self,tcp", "btl_tcp_if_include": "lo"}
    env = {f"OMPI_MCA_{name}": value for name, value in tcp.items()}
    result = latency_with(env | scripted(8000), 8)
    assert "OMPI_MCA_btl" in warnings(result)["on_node_tcp"]
    assert ours(result)["environment"]["OMPI_MCA_btl"] == "self,tcp"
    assert "btl_vader" not in ours(result)["mpi"]["transport"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_launcher_keeps_the_finished_cases(tmp_path, stop):
    out = tmp_path / "out.json"
    flags = ["--v=2", "--benchmark_repetitions=50", f"--benchmark_out={out}"]
    command = [str(word) for word in (*mpirun(2), BIN / "mpi_bench", *flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as launcher:
        assert any("mpi/latency/bytes:2" in line for line in launcher.stderr)
        launcher.send_signal(stop)
        launcher.communicate(timeout=60)
    result = valid_result(out.read_text())
    assert result["context"]["nodebench"]["partial"] and result["benchmarks"]
