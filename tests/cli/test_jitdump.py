"""JIT code named from a jitdump, with no `perf inject`."""

import os
import struct
from pathlib import Path

import pytest
from support.jitdump import CODE, SECOND, Jitdump, jit_recording, reused_address
from support.tools import PROGRAMS, folded, perf_record, pprof, tool


@pytest.mark.parametrize("order", "<>")
def test_a_reused_address_is_named_by_time(order):
    reused_address(order).save()
    stacks = folded(jit_recording((3, CODE + 0x90), (5, CODE + 0x90), (6, CODE + 0x90)))
    assert stacks == {"vm;first": 1, "vm;second": 2}


def test_code_is_not_named_before_it_was_loaded():
    reused_address().save()
    assert folded(jit_recording((3, CODE + 0x800))) == {f"vm;[anon]+{CODE + 0x800:#x}": 1}


def test_both_drivers_agree():
    reused_address().save()
    recording = jit_recording((5, CODE + 0x90), (3, CODE + 0x90))
    assert folded(recording) == folded(recording, "--label", "timestamp_ns") == {"vm;first": 1, "vm;second": 1}


def test_moved_code_keeps_its_name_and_location():
    dump = Jitdump()
    dump.load(2 * SECOND, CODE, 0x100, "mover", index=1)
    dump.move(4 * SECOND, CODE, CODE + 0x1000, 0x100, index=1)
    dump.load(5 * SECOND, CODE, 0x100, "successor", index=2)
    dump.save()
    profile = pprof(jit_recording((3, CODE + 8), (6, CODE + 0x1008), (7, CODE + 8)))
    assert [(s.frames[0].lines[0].name, s.values[0]) for s in profile.samples] == [("mover", 2), ("successor", 1)]


def test_changing_the_protection_of_code_keeps_its_name():
    reused_address().save()
    recording = jit_recording((6, CODE + 0x800))
    recording.mmap(7, CODE, 0x10000, "//anon", CODE, time=5 * SECOND)
    assert folded(recording) == {"vm;alone": 1}


def test_another_clock_names_only_addresses_that_were_used_once():
    reused_address().save()
    stacks = folded(jit_recording((3, CODE + 0x90), (3, CODE + 0x800), monotonic=False))
    assert stacks == {f"vm;[anon]+{CODE + 0x90:#x}": 1, "vm;alone": 1}
    assert "perf record -k mono" in stacks.stderr


@pytest.mark.parametrize("padding, shift", [(0, 0), (0xdeadbeef, 64)], ids=["plain", "v8"])
def test_lines(padding, shift):
    dump = Jitdump(padding=padding)
    start = CODE + shift
    dump.lines(CODE, (start, 10, b"a.js"), (start + 0x10, 11, b"\xff"), (start + 0x20, 3, b"b.js"))
    dump.load(2 * SECOND, CODE, 0x100, "f" * 1000)
    dump.save()
    recording = jit_recording((3, CODE + 0xf), (3, CODE + 0x10), (3, CODE + 0xff))
    lines = [sample.frames[0].lines[0] for sample in pprof(recording).samples]
    assert [(line.source, line.number) for line in lines] == [("a.js", 10), ("a.js", 11), ("b.js", 3)]
    assert {line.name for line in lines} == {"f" * 1000}
    assert {s.frames[0].lines[0].number for s in pprof(recording, "--symbols", "functions").samples} == {0}


@pytest.mark.parametrize("entry", [(CODE + 0x10, 11, b"\x05\x82"), (CODE + 0x5000, 11, b"a.js")])
def test_garbled_lines_are_not_used(entry):
    dump = Jitdump()
    dump.lines(CODE, (CODE, 10, b"a.js"), entry)
    dump.load(2 * SECOND, CODE, 0x100, "f")
    dump.save()
    line, = pprof(jit_recording((3, CODE))).samples[0].frames[0].lines
    assert (line.name, line.source, line.number) == ("f", "", 0)


@pytest.mark.parametrize("saved_as, flags", [("jit-7.dump", []), ("root/srv/jit-7.dump", ["--symfs", "root"])])
def test_a_dump_from_another_machine(saved_as, flags):
    reused_address().save(saved_as)
    assert folded(jit_recording((3, CODE), path="/srv/jit-7.dump"), *flags) == {"vm;first": 1}


def test_a_later_process_s_dump_is_not_used():
    reused_address().save("run/jit-7.dump")
    path = Path("run/jit-7.dump").resolve()
    assert folded(jit_recording((3, CODE), path=path, inode=path.stat().st_ino)) == {"vm;first": 1}
    stacks = folded(jit_recording((3, CODE), path=path, inode=path.stat().st_ino + 1))
    assert stacks == {f"vm;[anon]+{CODE:#x}": 1} and "was not found" in stacks.stderr


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: Path(path).write_text("no dump"), lambda path: None])
def test_an_unusable_dump_costs_only_its_names(make):
    make("jit-7.dump")
    stacks = folded(jit_recording((3, CODE)))
    assert stacks == {f"vm;[anon]+{CODE:#x}": 1}
    assert sum("jit-7.dump" in warning for warning in stacks.warnings) == 1


@pytest.mark.parametrize("tail, warns", [(bytes(64), True), (struct.pack("<IIQ", 0, 500, 0), False)])
def test_a_damaged_or_cut_dump_gives_its_whole_entries(tail, warns):
    dump = reused_address()
    dump.data += tail
    dump.save()
    stacks = folded(jit_recording((5, CODE + 0x800)))
    assert stacks == {"vm;alone": 1}
    assert ("damaged" in stacks.stderr) == warns


@pytest.mark.parametrize("call_graph", ["fp", "dwarf,32768"])
def test_node(call_graph):
    tool("node", "--version")
    node = ["node", "--perf-prof", PROGRAMS / "jit" / "hot.js"]
    profile = pprof(perf_record("-k", "mono", "-F", "500", "--call-graph", call_graph, "--", *node))

    hot = [sample for sample in profile.samples if "hot.js:" in sample.frames[0].lines[0].name]
    with_callers = [s for s in hot if any("JSEntry" in frame.lines[0].name for frame in s.frames)]
    assert sum(sample.values[0] for sample in with_callers) > 0.2 * profile.totals[0]
    # Some versions of Node.js garble their lines at times; then there must be none.
    for line in (sample.frames[0].lines[0] for sample in hot):
        assert (line.source, line.number) == ("", 0) or (line.source.endswith("hot.js") and 1 <= line.number <= 15)
