"""The inner loops of an aarch64 build against the core's peak, by llvm-mca; .ci/arm runs this."""

import os
import re
import subprocess

import pytest

PROGRAM = os.environ.get("NODEBENCH_ARM_MEMBW")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs the set-up of .ci/arm")


@pytest.fixture(scope="module")
def functions():
    flags = ["--disassemble", "--demangle", "--no-show-raw-insn"]
    text = subprocess.check_output(["aarch64-linux-gnu-objdump", *flags, PROGRAM], text=True)
    return dict(re.findall(r"^[0-9a-f]+ <(.*)>:\n((?:.+\n)+)", text, re.MULTILINE))


def inner_loops(code):
    """The instructions from a label to the branch back to it, with no other branch between."""
    lines = [(int(at, 16), text) for at, text in re.findall(r"([0-9a-f]+):\t(.*)", code)]
    branch = re.compile(r"(?:b\.\w+|b|cbn?z|tbn?z)\t.*?([0-9a-f]+) <")
    for end, last in lines:
        if (jump := branch.match(last)) and int(jump[1], 16) < end:
            body = [text for at, text in lines if int(jump[1], 16) <= at < end]
            if not any(map(branch.match, body)):
                yield [*body, "b.ne ."]


def per_cycle(loop, count, core):
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1000"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return 1000 * count(loop) / int(re.search(r"Total Cycles: +(\d+)", report)[1])


def fmas(loop):
    return sum(text.startswith(("fmla", "fmad")) for text in loop)


def loads(loop):
    vectors = {"ldp\tq": 2, "ldr\tq": 1, "ldur\tq": 1, "ld1w": 1, "ld1d": 1}
    return sum(n for text in loop for start, n in vectors.items() if text.startswith(start))


def loops_of(functions, *words):
    named = [code for name, code in functions.items() if all(word in name for word in words)]
    return [loop for code in named for loop in inner_loops(code)]


@pytest.mark.parametrize("element", ["float", "double"])
@pytest.mark.parametrize(
    "target, core, pipes",
    [("NEON", "neoverse-v2", 4), ("NEON", "neoverse-n1", 2), ("SVE2", "neoverse-v2", 4)],
)
def test_flops_fill_every_pipe(functions, element, target, core, pipes):
    loops = loops_of(functions, f"N_{target}::", f"simd_loop<{element}>")
    arithmetic = [loop for loop in loops if fmas(loop) >= 16 and not loads(loop)]
    assert arithmetic
    assert min(per_cycle(loop, fmas, core) for loop in arithmetic) >= 0.95 * pipes


@pytest.mark.parametrize("op", ["(nodebench::Op)5", "(nodebench::Op)6"], ids=["read", "dot"])
@pytest.mark.parametrize("target", ["NEON", "SVE2"])
def test_sums_keep_up_with_the_three_loads_of_neoverse_v2(functions, op, target):
    loops = loops_of(functions, f"N_{target}::", f"SimdLoop<{op}, double")
    main = [loop for loop in loops if loads(loop) >= 8]
    assert main
    assert min(per_cycle(loop, loads, "neoverse-v2") for loop in main) >= 0.95 * 3
