"""Starts mpi_bench with the launcher of the MPI that it was built with."""

from conftest import BIN, measure, mpirun, repetitions

FAULTY = BIN.parent / "tests" / "interconnect" / "faulty_mpi_bench"
ONE_SIZE = ["--min=1024", "--max=1024"]  # the size that faulty_mpi.cpp spoils

ONE_SIDED = {"put", "put_latency", "get", "get_latency"}
OF_A_PAIR = {"latency", "bandwidth", "bibandwidth", "overlap"} | ONE_SIDED
PATTERNS = OF_A_PAIR | set("message_rate barrier allreduce bcast allgather alltoall halo".split())


def bench(*args, ranks=2, program="mpi_bench", **options):
    return measure(program, *args, **{"launcher": mpirun(ranks)} | options)


def scripted(*nanoseconds):
    """The environment in which a message takes each rank so long, by faulty_mpi.cpp's clock."""
    return {"MESSAGE_NS": " ".join(map(str, nanoseconds))}


def only(*patterns):
    return f"--benchmark_filter=^mpi/({'|'.join(patterns)})/"


def pattern_of(case):
    return case["name"].split("/")[1]


def by_pattern(result):
    return {pattern_of(row): row for row in repetitions(result)}


def ours(result):
    return result["context"]["nodebench"]


def the_error(done):
    """The one error that mpi_bench printed, whatever the launcher added."""
    (line,) = [line for line in done.stderr.splitlines() if "mpi_bench: error: " in line]
    return line
