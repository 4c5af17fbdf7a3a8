"""The flags that every suite takes, and the names they give."""

import pytest
from conftest import CPUS, plan, run

SUITES = ["membw", "cache_sweep", "stencil_sweep"]


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize(
    "flag, named",
    [
        ("--threads=0", "'0'"),
        ("--threads=1,two", "'two'"),
        ("--threads=4096", "4096 threads"),
        ("--cpus=9999", "valid: "),
        ("--mem=777", "valid: "),
        ("--mem=remote", "interleave"),
        ("--pin=tight", "spread, compact, none"),
        ("--isa=mmx", "compiler"),
        ("--max-memory=1XB", "'1XB'"),
        ("--tag=colour", "KEY=VALUE"),
        ("--benchmark_filter=nothing", "'nothing'"),
        ("--benchmark_filter=(", "regular expression"),
        ("--skip=(", "regular expression"),
        ("--benchmark_repetitions=0", "'0'"),
        ("--benchmark_min_time=-1", "'-1'"),
        ("--benchmark_format=xml", "'xml'"),
        ("--benchmark_out=/no/such/folder/x.json", "/no/such/folder"),
        ("--frobnicate", "--frobnicate"),
    ],
)
def test_bad_usage_names_the_value_and_prints_no_result(suite, flag, named):
    done = run(suite, flag, status=2)
    assert named in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("program", [*SUITES, "node_topo", "nodebench"])
def test_help_and_version(program):
    assert "--help" in run(program, "--help").stdout
    assert run(program, "--version").stdout.startswith("nodebench 0.")


@pytest.mark.parametrize(
    "flags, ending",
    [
        ("--pin spread --type f64 --label x --max-memory 1T", ""),
        ("--type F32", "/type:f32"),
        ("--threads 1", "/threads:1"),
        ("--size 3GB", "/size:3000000000"),
        (f"--cpus {CPUS[0]} --pin none --smt", f"/cpus:{CPUS[0]}/pin:none/smt:on"),
        ("--pages small --isa COMPILER", "/pages:small/isa:compiler"),
    ],
)
def test_what_changes_the_work_is_in_the_name(flags, ending):
    listing = run("membw", *flags.split(), "--benchmark_list_tests=true", "--benchmark_filter=dot")
    assert listing.stdout == f"membw/dot{ending}\n"


def test_a_thread_list_gives_each_count_once():
    cases = plan("membw", "--threads", "3, 1,3", "--pin=none", "--benchmark_filter=dot")
    assert [case["threads"] for case in cases] == [1, 3]


def test_a_skipped_case_stays_in_the_plan_with_its_reason():
    cases = plan("membw", "--benchmark_filter=-stores", "--skip=dot")
    assert [case["skip"] for case in cases] == [None, "--skip leaves it out"]


def test_a_filter_can_exclude():
    names = [case["name"] for case in plan("membw", "--benchmark_filter=-stores")]
    assert names == ["membw/read", "membw/dot"]


def test_no_filter_takes_for_ever_or_crashes():
    for pattern, words in [
        ("(.*)*(.*)*(.*)*X", "matches no case"),
        ("(" * 50_000, "limit"),
        ("(" * 4000, "regular"),
    ]:
        assert words in run("membw", f"--benchmark_filter={pattern}", status=2).stderr
