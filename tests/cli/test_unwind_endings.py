"""Stacks that cannot be followed to their root, and how the parts of a stack are joined."""

import random
import struct
from pathlib import Path

import pytest
from support.recording import IN_KERNEL, IN_USER, KERNEL_START, Event, Recording
from support.snapshots import (AARCH64, ARM, CHAIN, I386, PID, SOURCES, X86_64, Capture, Mapping, Snapshot, advice,
                               build, from_main, run, section, stack_of, stacks_of)
from support.tools import folded, pprof, stackmill, tool

STACK, JIT = 0x7ff000000000, 0x7f0000000000
BP = 6


class Invented(Capture):
    """The functions of rules.S, with stacks that a test makes up."""

    def __init__(self):
        tool(f"{X86_64.triplet}-gcc", "-nostdlib", "-static", SOURCES / "rules.S", "-o", "app")
        self.symbols = {words[2]: int(words[0], 16) for words in map(str.split, tool("nm", "app").splitlines())}
        super().__init__(X86_64, [Mapping(0x400000, 0x2000, str(Path("app").resolve()), 0, 5),
                                  Mapping(JIT, 0x1000, "//anon", 0, 7), Mapping(STACK, 0x1000, "[stack]", 0, 3)], [])

    def after_call(self, name):
        return self.symbols[name] + (5 if name == "calls_plain" else 4)

    def snapshot(self, leaf, *words, bp=0, order="<"):
        """A word that is a name is the return address in that function."""
        registers = [0] * 33
        registers[BP], registers[X86_64.sp], registers[X86_64.pc] = bp, STACK, self.symbols.get(leaf, leaf)
        values = [self.after_call(word) if isinstance(word, str) else word for word in words]
        return Snapshot(registers, struct.pack(f"{order}{len(values)}Q", *values))

    def convert(self, snapshot, order="<", **options):
        """The one stack, and the advice about it."""
        recording = self.start_recording(order=order)
        recording.kernel()
        self.add_sample(recording, snapshot, **options)
        stacks = folded(recording, "--symbols", "functions")
        stack, = stacks
        return [name.partition("+")[0] for name in stack.split(";")[1:]], "".join(advice(stacks))


@pytest.fixture
def app():
    return Invented()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", ["plain", "arithmetic", "shuffling", "looping", "reading"])
def test_expressions(app, name, order):
    snapshot = app.snapshot(name, 16 << 56 | 0x7700 | 16, "_start", order=order)
    assert app.convert(snapshot, order) == (["_start", name], "")


@pytest.mark.parametrize("name", ["endless", "overflowing", "underflowing", "dividing_by_zero", "unknown_register",
                                  "standing_still", "creeping", "signalling_itself"])
def test_rules_that_lead_nowhere(app, name):
    stack, why = app.convert(app.snapshot("plain", 0, name, 0, name, 0, name))
    assert stack == ["[truncated]", name, "plain"] and why.startswith("1 truncated")


def test_return_address_that_is_not_code(app):
    for address in 0x1234, STACK + 8:
        stack, why = app.convert(app.snapshot("plain", 0, address))
        assert stack == ["[truncated]", "plain"] and "unreadable" in why


def test_only_a_full_copy_is_too_small(app):
    snapshot = app.snapshot("plain", 0, "plain")
    assert "too small" in app.convert(snapshot, copy_size=16)[1]
    assert "unreadable" in app.convert(snapshot, copy_size=64)[1]
    assert app.convert(snapshot, copy_size=0)[0] == ["[truncated]", "plain"]


def test_frame_pointers(app):
    snapshot = app.snapshot(JIT, 0, STACK + 24, "bare", 0, "_start", bp=STACK + 8)
    assert app.convert(snapshot) == (["_start", "bare", "[anon]"], "")


@pytest.mark.parametrize("bp, words", [
    (0, [0, "_start"]), (STACK - 16, [0, "_start"]), (STACK + 2**32, [0, "_start"]), (STACK + 4, [0, "_start", 0]),
    (STACK, [0, STACK + 8]), (STACK, [0, 0x401002]), (STACK, [0, "calls_plain", "_start"]),
], ids=["zero", "below", "far", "unaligned", "returns to data", "follows no call", "an ancestor's"])
def test_frame_pointers_invent_nothing(app, bp, words):
    stack, why = app.convert(app.snapshot("bare", *words, bp=bp))
    assert stack == ["[truncated]", "bare"] and "no unwind rule" in why


def test_frame_pointers_that_loop(app):
    assert app.convert(app.snapshot("bare", STACK, "bare", bp=STACK))[0] == ["[truncated]", "bare", "bare"]


def test_kernel_part_comes_first(app):
    """The thread entered the kernel at a function's first byte, so that is no return address."""
    chain = [IN_KERNEL, KERNEL_START + 16, KERNEL_START + 32]
    stack, why = app.convert(app.snapshot("plain", 0, "_start"), ip=chain[1], chain=chain)
    assert (stack[:-2], why) == (["_start", "plain"], "")


def test_kernel_thread_is_whole(app):
    recording = app.start_recording()
    recording.kernel()
    recording.comm(2, "kthreadd")
    recording.sample(2, KERNEL_START + 16, KERNEL_START + 33)
    assert folded(recording, "--symbols", "none") == {"kthreadd;[kernel.kallsyms]+0x20;[kernel.kallsyms]+0x10": 1}


def test_user_chain_beside_a_copy(app):
    def convert(words, *callers):
        chain = [IN_USER, app.symbols["plain"], *map(app.after_call, callers)]
        return app.convert(app.snapshot("plain", *words), chain=chain, copy_size=8 * len(words))[0]

    assert convert([0, "_start"], "bare", "bare") == ["_start", "plain"]
    assert convert([0, "plain"], "plain", "bare", "_start") == ["_start", "bare", "plain", "plain"]
    assert convert([0, "looping", 0, "plain"], "plain", "_start") == ["_start", "plain", "looping", "plain"]
    assert convert([0, "plain"], "bare", "_start") == ["[truncated]", "plain", "plain"]
    astray = [IN_USER, app.symbols["plain"], app.after_call("plain"), app.after_call("bare"), 0x10]
    assert app.convert(app.snapshot("plain", 0, "plain"), chain=astray, copy_size=16)[0] == [
        "[truncated]", "bare", "plain", "plain"]


def test_unmapped_frames_do_not_suggest_what_was_done(app):
    recording = app.start_recording()
    app.add_sample(recording, app.snapshot("plain", 0, "_start"), ip=KERNEL_START,
                   chain=[IN_KERNEL, KERNEL_START, KERNEL_START + 8])
    warning, = (line for line in folded(recording).warnings if "call-chain frames" in line)
    assert "dwarf" not in warning


def test_stack_deeper_than_its_copy():
    build()
    capture = run("deep")
    assert from_main(stack_of(capture.recording(65000))) == [*CHAIN[:3], *["recurse"] * 51, "leaf"]

    capture.snapshots *= 3
    stacks = folded(capture.recording(8192), capture.recording(8192))
    (stack, count), = stacks.items()
    assert count == 6 and stack.startswith("app;[truncated];recurse;") and stack.endswith(";recurse;leaf")
    assert advice(stacks) == [
        "6 truncated: stack copy too small; raise it, up to `perf record --call-graph dwarf,65528`"]
    assert "truncated" not in folded(capture.recording(8192), "-q").stderr


def test_counts_say_when_they_ignore_a_filter(app):
    app.snapshots = [app.snapshot("plain", 0, 1), app.snapshot("looping", 0, 1)]
    assert "2 truncated before --focus and --ignore: " in folded(app.recording(), "--focus", "looping").stderr
    assert "truncated" not in folded(app.recording(), "--pid", "8").stderr


def test_depth_limit():
    recording = Recording(Event(max_stack=3))
    recording.mmap(PID, 0x10000, 0x1000, "/opt/app")
    recording.sample(PID, 0x10010, 0x10020, 0x10030)
    recording.sample(PID, 0x10010, 0x10020)
    line, = advice(folded(recording))
    assert line.startswith("1 truncated") and "perf_event_max_stack" in line


def test_missing_binary():
    build("-O0")
    recording = run().recording()
    Path("root", *Path.cwd().parts[1:]).mkdir(parents=True)
    Path("app").rename(Path("root", *Path.cwd().parts[1:], "app"))
    stacks = folded(recording)
    assert [stack.partition("+")[0] for stack in stacks] == ["app;[truncated];app"]
    assert advice(stacks) == ["1 truncated: binary missing; --symfs DIR says where the recorded machine's files are"]
    assert from_main(stack_of(recording, "--symfs", "root")) == CHAIN


def test_without_symbols_and_in_time_order():
    build()
    recording = run().recording()
    named, = pprof(recording).samples
    for options in ["--symbols", "none"], ["--label", "timestamp_ns"]:
        sample, = pprof(recording, *options).samples
        assert [frame.address for frame in sample.frames] == [frame.address for frame in named.frames]
    assert len(named.frames) > len(CHAIN)


MACHINES = pytest.mark.parametrize("machine", [X86_64, I386, AARCH64, ARM], ids=lambda machine: machine.name)


@MACHINES
def test_garbage_stacks_give_the_same_output_on_any_number_of_threads(machine):
    build("-funwind-tables", machine=machine)
    capture, chance = run("plain", machine), random.Random(1)
    code = [mapping for mapping in capture.mappings if mapping.prot & 4 and mapping.start < 2**63]
    sp = capture.snapshots[0].registers[machine.sp]

    def in_code():
        mapping = chance.choice(code)
        return mapping.start + chance.randrange(mapping.length)

    def word():
        return chance.choice([in_code(), sp + 8 * chance.randrange(80), chance.getrandbits(32 * machine.abi)])

    capture.snapshots = [
        Snapshot([word() for _ in range(33)], b"".join(word().to_bytes(4 * machine.abi, "little") for _ in range(64)))
        .with_register(machine.sp, sp).with_register(machine.pc, in_code()) for _ in range(3000)]
    recording = capture.recording()
    alone, together = (stackmill("convert", recording, "--symbols", "none", "-j", jobs, "-o", "-") for jobs in (1, 4))
    assert (alone.stdout, alone.stderr) == (together.stdout, together.stderr)
    assert "3000 samples" in alone.stderr


@pytest.mark.parametrize("machine, name", [(X86_64, ".eh_frame"), (X86_64, ".eh_frame_hdr"), (ARM, ".ARM.exidx"),
                                           (ARM, ".ARM.extab")], ids=lambda value: getattr(value, "name", value))
def test_damaged_tables_cost_only_frames(machine, name):
    build("-funwind-tables", machine=machine)
    capture, chance = run("plain", machine), random.Random(1)
    (offset, size), whole = section(name), Path("app").read_bytes()
    roots = set()
    for _ in range(20):
        damaged = bytearray(whole)
        for _ in range(1 + size // 20):
            damaged[offset + chance.randrange(size)] = chance.randrange(256)
        Path("app").write_bytes(damaged)
        stack, = stacks_of(capture.recording())
        assert stack[-1] == "leaf"
        roots.add(stack[0])
    assert "[truncated]" in roots
