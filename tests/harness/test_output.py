"""What a suite writes, also when cases fail or the run is stopped."""

import csv
import io
import signal
import subprocess
import sys

import pytest
from conftest import BIN, measure, repetitions, run, valid_result

FAULTY = BIN.parent / "tests" / "harness" / "faulty_suite"


def names(result):
    return {row["run_name"] for row in result["benchmarks"]}


def test_rows_are_repetitions_and_aggregates_under_bare_names():
    rows = measure(FAULTY, "--benchmark_filter=good")["benchmarks"]
    endings = ["", "", "_mean", "_median", "_stddev", "_cv"]
    assert [row["name"] for row in rows] == [f"faulty/good{ending}" for ending in endings]
    assert rows[3]["real_time"] == pytest.approx(1e6)
    assert rows[5]["always_zero"] == 0


def test_a_wrong_result_gives_an_error_row_and_spares_the_others():
    wrong, good = repetitions(measure(FAULTY, "--benchmark_filter=wrong|good", status=1))[:2]
    assert wrong["error_message"] == 'wrong "result"'
    assert good["bytes_per_second"] == pytest.approx(1e9)


def test_the_console_gives_decimal_units_and_the_failure():
    text = run(FAULTY, "--benchmark_filter=wrong|good", status=1).stdout
    assert text.splitlines()[1].split()[-4:] == ["1.00", "1.00", "ms", "0.0%"]
    assert "faulty/wrong FAILED" in text


def test_csv_parses_strictly():
    done = run(FAULTY, "--benchmark_filter=wrong|good", "--benchmark_format=csv", status=1)
    rows = list(csv.DictReader(io.StringIO(done.stdout), strict=True))
    assert rows[0]["error_message"] == 'wrong "result"'
    assert float(rows[1]["bytes_per_second"]) == pytest.approx(1e9)


def test_users_text_survives_and_the_environment_stays_private():
    label = 'rack "7", Zürich\n<b>'
    marks = ["--label", label, "--tag", "a=b=c, d", "--tag", "e=\udcff"]
    result = measure(FAULTY, "--benchmark_filter=good", *marks, env={"API_TOKEN": "hush"})
    assert result["context"]["nodebench"]["label"] == label
    assert result["context"]["nodebench"]["tags"] == {"a": "b=c, d", "e": "\ufffd"}
    assert "hush" not in str(result)


@pytest.mark.parametrize(
    "flag, status", [("--benchmark_filter=wrong", 1), ("--benchmark_filter=none", 2), ("--plan", 0)]
)
def test_a_run_that_measures_nothing_leaves_the_file_alone(tmp_path, flag, status):
    out = tmp_path / "out.json"
    out.write_text("precious")
    run(FAULTY, flag, f"--benchmark_out={out}", env={"BENCHMARK_OUT": str(out)}, status=status)
    assert out.read_text() == "precious"
    assert list(tmp_path.iterdir()) == [out]


def test_the_output_may_be_a_pipe():
    done = run(FAULTY, "--benchmark_filter=good", "--benchmark_out=/dev/stderr")
    assert names(valid_result(done.stderr)) == {"faulty/good"}


@pytest.mark.parametrize(
    "stop, cases", [(signal.SIGINT, "good"), (signal.SIGTERM, "good"), (signal.SIGKILL, "slow")]
)
def test_a_stopped_run_leaves_a_valid_partial_file(tmp_path, stop, cases):
    out = tmp_path / "out.json"
    command = [FAULTY, f"--benchmark_filter={cases}|hang", f"--benchmark_out={out}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as suite:
        assert "hanging\n" in suite.stderr
        suite.send_signal(stop)
        assert suite.wait(60) == -stop
    result = valid_result(out.read_text())
    assert result["context"]["nodebench"]["partial"] is True
    assert names(result) == {f"faulty/{cases}"}


def test_progress_shows_only_on_a_terminal():
    on_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
    flag = "--benchmark_filter=good"
    assert "[1/1]" in run(FAULTY, flag, launcher=on_terminal, stdin=subprocess.DEVNULL).stdout
    assert "[1/1]" not in run(FAULTY, flag).stderr
