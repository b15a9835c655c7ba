"""Each allocation and each write fails in turn, for each kind of input. tests/robustness/sweep.c is the judge."""

from pathlib import Path

import pytest

from support import simpleperf, snapshots, trace
from support.app import busy_app
from support.generated import Generated
from support.jitdump import CODE, jit_recording, reused_address, without_frame_pointers
from support.linked import link
from support.recording import KERNEL
from support.tools import BUILD, stackmill, tool


def generated():
    recording = Generated(1, steps=8).recording
    # With no build id it could be the running kernel, whose symbols every attempt would read.
    recording.list_build_id("[kernel.kallsyms]", "ab" * 20, mode=KERNEL)
    return recording.as_file()


def compressed():
    recording = busy_app(3)
    recording.compress()
    return recording.as_pipe()


def with_jitdump():
    dump = reused_address()
    dump.lines(CODE + 0x900, (CODE + 0x900, 3, b"hot.js"))
    dump.load(5, CODE + 0x900, 0x10, "with lines")
    dump.save()
    return jit_recording((3, CODE), (5, CODE + 0x90), (5, CODE + 0x904)).as_file()


def with_jit_unwinding():
    return without_frame_pointers().as_file()


def with_stack_copies():
    snapshots.build("-g")
    capture = snapshots.run()
    capture.mappings = [mapping for mapping in capture.mappings if mapping.path.endswith("/app")]
    capture.snapshots = capture.snapshots[:1]
    return capture.recording(copy_size=1024).as_file()


def android():
    recording = simpleperf.app()
    recording.stack("work", "DoCall", "a.b.c", "jit hot", "_ZN3app4drawEi")
    return recording.as_file()


def report_stream():
    return simpleperf.protobuf_report(android())


def perf_proto():
    return stackmill("rewrite", generated(), "--to", "perf-proto", "-o", "-").stdout


def archive():
    reused_address().save()
    app = link("int main(void) { return 0; }")
    stackmill("archive", app.recording("main", pid=8, recording=jit_recording((3, CODE))), "-o", "packed.zip")
    return Path("packed.zip").read_bytes()


def perfetto():
    start, writer = trace.started()
    return (start + trace.zlib_block(writer.sample(["main", "a.b.c"])) + writer.dump({"main;malloc": (2, 20, 1, 10)})
            + trace.heap_graph({1: (1, [2]), 2: (1, [1])}, {1: ("a", 8)}, {1: 1})
            + trace.deobfuscation("", "a", "A", ("b", "c", 1, 1, 2)))


def heap_profile():
    start, writer = trace.started()
    return start + writer.dump({"main;malloc": (2, 20, 1, 10)})


def pprof():
    return stackmill("convert", generated(), "--label", "pid,comm", "-o", "-").stdout


def folded():
    return b"main;work 3\nmain 0.5\n"


def sweep(data, threads, *flags):
    Path("input").write_bytes(data)
    Path("mapping.txt").write_text("app.Shop -> a.b:\n    1:4:void pay(int):20 -> c\n")
    Path("kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000100 T schedule\n")
    lines = tool(BUILD / "tests/robustness/sweep", *flags, "input", threads, "kallsyms", "mapping.txt").splitlines()
    failed = {job: (int(allocations), int(writes)) for job, allocations, writes in map(str.split, lines)}
    assert min(failed["detail"]) > 0 and min(failed["html"]) > 0
    return failed


@pytest.mark.parametrize("make", [
    generated, compressed, with_jitdump, with_stack_copies, android, report_stream, perf_proto, perfetto, heap_profile,
    pprof, folded, with_jit_unwinding, archive])
def test_every_failure_is_clean(make):
    sweep(make(), 1)


def test_every_failure_is_clean_on_threads():
    assert "merge" in sweep(busy_app(3).as_file(), 3)


@pytest.mark.parametrize("make", [generated, perfetto])
def test_every_failure_in_a_database_is_clean(make):
    assert {"query", "sqlite"} <= sweep(make(), 1, "-d").keys()
