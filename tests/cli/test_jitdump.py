"""JIT code named from a jitdump, with no `perf inject`."""

import os
import struct
from pathlib import Path

import pytest
from support.app import warned
from support.jitdump import CODE, SECOND, Jitdump, jit_recording, reused_address, without_frame_pointers
from support.tools import PROGRAMS, folded, perf_record, pprof, stackmill, tool


def places(profile):
    return [(line.name, line.source, line.number) for sample in profile.samples for line in sample.frames[0].lines]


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
    profile = pprof(jit_recording((3, CODE)))
    assert places(profile) == [("f", "", 0)] and warned(profile, "garbled for 1 ")


def test_padding_is_not_taken_for_lines():
    dump = Jitdump()
    dump.lines(CODE, (CODE, 10, b"a.js"), padding=64)
    dump.load(2 * SECOND, CODE, 0x100, "f")
    dump.save()
    assert places(pprof(jit_recording((3, CODE)))) == [("f", "a.js", 10)]


def add_freed_lines(dump, address, name, script):
    freed = b"k\xf5\x96D\0\0\0\0\xdc\x81\xf0\xd9n\x95\xa2\x9e"[:len(script)] + script.encode()[16:]
    dump.lines(address, (address + 64, 10, freed), (address + 64 + 0x10, 11, freed), padding=3)
    dump.load(2 * SECOND, address, 0x100, f"{name} {script}:9:13")


@pytest.mark.parametrize("script", ["/a.js", "/srv/my app/with a long name/a.js", "file:///srv/app/a.mjs"])
def test_a_file_name_that_node_had_freed_is_taken_from_the_function(script):
    dump = Jitdump(padding=0xdeadbeef)
    add_freed_lines(dump, CODE, "JS:*get size", script)
    dump.save()
    profile = pprof(jit_recording((3, CODE + 0xf), (3, CODE + 0x10)))
    assert [place[1:] for place in places(profile)] == [(script, 10), (script, 11)] and not profile.warnings


def test_freed_lines_that_may_be_inlined_from_another_script_are_not_used():
    dump = Jitdump(padding=0xdeadbeef)
    add_freed_lines(dump, CODE, "JS:^other", "/srv/b.js")
    add_freed_lines(dump, CODE + 0x100, "JS:^plain", "/srv/a.js")
    add_freed_lines(dump, CODE + 0x200, "JS:*optimized", "/srv/a.js")
    dump.save()
    profile = pprof(jit_recording((3, CODE + 0x100), (3, CODE + 0x200)))
    assert [place[1:] for place in places(profile)] == [("/srv/a.js", 10), ("", 0)]
    assert warned(profile, "garbled for 1 ", "Node.js")


def counting_cycles(order="<", start=0):
    """At 4 cycles a nanosecond, from one second on."""
    dump = Jitdump(order, flags=1)
    dump.load(start + 4 * SECOND, CODE, 0x100, "first")
    dump.load(start + 12 * SECOND, CODE, 0x100, "second")
    dump.save()


@pytest.mark.parametrize("start, tail", [(0, b""), (0, struct.pack("<QQ??6x", 5, 1, True, False)),
                                         (2**56, struct.pack("<QQ??6x", 9, 2**56 - 1, True, True))],
                         ids=["old-record", "long-counter", "short-counter"])
def test_cycles_are_converted_to_times(start, tail):
    counting_cycles(start=start)
    recording = jit_recording((3, CODE), (5, CODE), (6, CODE), monotonic=False)
    recording.records.insert(0, recording.frame(79, recording.words(31, 2**29, SECOND) + tail))
    stacks = folded(recording)
    assert stacks == {"vm;first": 1, "vm;second": 2} and not stacks.warnings


@pytest.mark.parametrize("monotonic, conversion", [(False, None), (False, (64, 1, 0)), (True, (31, 2**29, SECOND))],
                         ids=["none", "absurd", "another-clock"])
def test_cycles_that_cannot_be_converted(monotonic, conversion):
    counting_cycles()
    recording = jit_recording((3, CODE), monotonic=monotonic)
    if conversion:
        recording.records.insert(0, recording.frame(79, recording.words(*conversion)))
    stacks = folded(recording)
    assert stacks == {f"vm;[anon]+{CODE:#x}": 1} and warned(stacks, "without JITDUMP_USE_ARCH_TIMESTAMP")


@pytest.mark.parametrize("order", "<>")
def test_unwinding_records(order):
    assert folded(without_frame_pointers(order)) == {"vm;root;middle;leaf": 2}


@pytest.mark.parametrize("rules", [None, b"\x3f\xff\xff"], ids=["absent", "damaged"])
def test_code_without_usable_rules_ends_its_stack(rules):
    assert folded(without_frame_pointers(leaf_rules=rules)) == {"vm;[truncated];leaf": 2}


@pytest.mark.parametrize("flags", [["--unwind"], ["--unwind", "--discard-unused"], ["--remap"]], ids=str)
def test_rewriting_uses_the_unwinding_records(flags):
    stackmill("rewrite", without_frame_pointers(), *flags, "-o", "result")
    assert folded("result") == {"vm;root;middle;leaf": 2}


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
    lines = [sample.frames[0].lines[0] for sample in hot if sample.frames[0].lines[0].number]
    assert lines and all(line.source == str(node[-1]) and line.number <= 15 for line in lines)
