"""`stackmill rewrite`, rule by rule, and on real recordings."""

import re
import subprocess
from pathlib import Path

import pytest
from support import recording as perf
from support import simpleperf
from support.app import APP, PID, STACK, add_sample, launch, profile_of, running_app, sampled_app, stacks, warned
from support.generated import proto_events
from support.lines import Chains, build_id, functions, link_kernel
from support.pprof import Message
from support.recording import IN_KERNEL, IN_USER_DEFERRED, KERNEL_START, Event, Recording
from support.snapshots import advice, build, run
from support.tools import PROGRAMS, STACKMILL, folded, perf_record, stackmill, tool

FORMATS = "perf", "perf-proto"


def rewrite(recording, *flags, **options):
    result = stackmill("rewrite", recording, *flags, "-o", "result", **options)
    result.data = Path("result").read_bytes() if Path("result").exists() else None
    return result


def mapped_paths(recording, *flags):
    data = rewrite(recording, *flags, "--to", "perf-proto").data
    return [(m.one(1), m.one(6).decode()) for m in proto_events(data, 2)]


def test_records_come_out_in_time_order():
    recording = running_app()
    for time in 3, 1, 2:
        add_sample(recording, time=2 * 10**9 + time)
    samples = proto_events(rewrite(recording, "--to", "perf-proto").data, 3)
    assert [sample.one(4) % 10 for sample in samples] == [1, 2, 3]


def test_counts_are_printed_and_stored():
    recording = sampled_app()
    recording.fork(8, PID)
    recording.sample(8, 0x999999)
    recording.exit(8)
    result = rewrite(recording, "--to", "perf-proto", "--remap", "--min-mapped", "50")
    assert "2 samples (1 mapped), 1 mmap, 1 comm, 1 fork and 1 exit records; addresses remapped" in result.stderr
    stats, = Message(result.data).all(4)
    assert [stats.one(field) for field in (2, 6, 3, 1000, 4, 5, 7)] == [2, 1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("flags, passes", [
    ([], True), (["--remap"], False), (["--remap", "--min-mapped", "90"], True),
    (["--min-mapped", "90.1"], False)], ids=str)
def test_too_few_mapped_samples_write_nothing(flags, passes):
    recording = running_app()
    for _ in range(9):
        add_sample(recording)
    recording.sample(PID, 0x999999)
    result = rewrite(recording, *flags, status=0 if passes else 1)
    assert bool(result.data) == passes and (passes or "only 90.0% of its samples" in result.stderr)
    assert bool(stackmill("rewrite", recording, *flags, "-o", "-", status=0 if passes else 1).stdout) == passes


def test_mapping_is_kept_only_where_it_is_touched_or_inherited():
    recording = running_app()
    for pid in PID, 9:
        recording.mmap(pid, 0x50000, 0x1000, "/lib/used.so")
        recording.mmap(pid, 0x60000, 0x1000, "/lib/unused.so")
    recording.fork(8, PID)
    recording.sample(8, 0x50010, APP + 1)
    assert mapped_paths(recording, "--discard-unused") == [(PID, "/opt/app"), (PID, "/lib/used.so")]


def test_stack_copies_that_stay_keep_their_mappings():
    build()
    recording = run().recording()
    result = rewrite(recording, "--discard-unused")
    assert warned(result, "--unwind") and folded(result.data) == folded(recording)


@pytest.mark.parametrize("copy_size", [32768, 128])
@pytest.mark.parametrize("flags", [["--unwind"], ["--remap", "--discard-unused"], ["--to", "perf-proto"]], ids=str)
def test_unwound_stacks_are_the_same_and_as_truncated(flags, copy_size):
    build()
    recording = run().recording(copy_size)
    before, result = folded(recording), rewrite(recording, *flags)
    after = folded(result.data)
    assert after == before and advice(after) == advice(before) and bool(advice(after)) == (copy_size == 128)
    assert bool(warned(result, "stack copies", "removed")) == (flags != ["--unwind"])


@pytest.mark.parametrize("format", FORMATS)
def test_deferred_chains_stay_with_their_samples(format):
    recording = running_app()
    recording.kernel()
    for cookie in 5, 5, 6:
        recording.sample(PID, KERNEL_START + 8, chain=[IN_KERNEL, KERNEL_START + 8, IN_USER_DEFERRED, cookie])
        recording.finished_round()
    recording.deferred_chain(PID, 5, [APP + 0x10, APP + 0x101])
    assert stacks(rewrite(recording, "--remap", "--to", format).data) == {
        f"{STACK};[kernel.kallsyms]+0x8": 2, "app;[truncated];[kernel.kallsyms]+0x8": 1}


@pytest.mark.parametrize("format", FORMATS)
def test_dropped_samples_take_their_share_of_a_counter_along(format):
    leader = Event("a", fields=perf.USUAL_FIELDS | perf.READ | perf.ID, read_fields=perf.READ_ID | perf.READ_GROUP)
    recording = running_app(leader, Event("b", fields=leader.fields, read_fields=leader.read_fields))
    for tid, first, second in (8, 10, 100), (9, 15, 130), (8, 40, 200), (9, 42, 207):
        add_sample(recording, tid=tid, readings=[(100, first), (101, second)])
    assert profile_of(rewrite(recording, "--tid", "9", "--to", format).data).totals == [2, 7, 2, 37]


@pytest.mark.parametrize("format", FORMATS)
def test_vmlinux_names_a_remapped_kernel(format):
    recording, loaded_at = Recording(), KERNEL_START + 0x1e00000
    recording.kernel(loaded_at, 2**64 - 1 - loaded_at, build_id=build_id(link_kernel()))
    for address in functions("vmlinux")["handle"]:
        recording.sample(0, address - KERNEL_START + loaded_at)
    after = Chains(rewrite(recording, "--remap", "--to", format).data, "--vmlinux", "vmlinux")
    assert after == Chains(recording, "--vmlinux", "vmlinux") and not after.unnamed


def test_kernel_that_was_mapped_from_zero_is_not_misnamed():
    recording = Recording()
    recording.mmap(perf.KERNEL_PID, 0, 2**32 - 1, "[kernel.kallsyms]_text", build_id=build_id(link_kernel()))
    recording.sample(0, 0xc1000044, mode=perf.KERNEL, chain=[])
    result = rewrite(recording, "--remap")
    assert list(folded(result.data, "--vmlinux", "vmlinux")) == ["swapper;[kernel.kallsyms]+0x44"]


def test_breakpoint_loses_its_address():
    class Watching(Recording):
        def attr(self, event):
            return super().attr(event)[:56] + self.words(0x7f1234567000) + super().attr(event)[64:]

    recording = Watching(Event("mem:0x7f1234567000", type=5))
    launch(recording, PID, "app")
    data = rewrite(add_sample(recording), "--remap").data
    assert b"7f1234567000" not in data and recording.words(0x7f1234567000) not in data


def test_simpleperf_recording_keeps_its_names():
    recording = simpleperf.app()
    recording.stack("__start_thread", "app.Main.run", "work")
    recording.stack("__start_thread", "jit only")
    assert folded(rewrite(recording).data) == folded(recording)
    result = rewrite(recording, "--remap")
    named, = (stack for stack in folded(result.data) if "+0x" not in stack)
    assert named.endswith("__start_thread;app.Main.run;work") and warned(result, "JIT")


@pytest.mark.parametrize("arguments, complaint", [
    ([], "-o must say"), (["--to", "pprof", "-o", "x"], "perf and perf-proto"), (["a", "b", "-o", "x"], "one input"),
    (["--min-mapped", "101", "-o", "x"], "percentage"), (["--min-mapped", "many", "-o", "x"], "percentage")], ids=str)
def test_wrong_usage(arguments, complaint):
    assert complaint in stackmill("rewrite", *arguments, status=2).stderr


def test_input_is_never_overwritten():
    Path("perf.data").write_bytes(sampled_app().as_file())
    assert "also an input" in stackmill("rewrite", "-o", "perf.data", status=1).stderr


class TestWithPerf:
    @pytest.fixture(params=["fp", "dwarf"])
    def real(self, request):
        tool("gcc", "-O0", "-fno-omit-frame-pointer", "-D_GNU_SOURCE", "-pthread", "-Wl,--build-id",
             PROGRAMS / "frame_pointers" / "workers.c", "-o", "workers")
        return perf_record("--call-graph", request.param, "-c", "2000000", "--", "./workers")

    @staticmethod
    def names(path="-", **options):
        """Of each sample: its thread, its time, and the program's own frames."""
        text = tool("perf", "script", "-i", path, "--no-inline", "-F", "comm,tid,time,ip,sym,dso", **options)
        return [(block.strip().partition("\n")[0], re.findall(r"(\S+) \(.*/workers\)", block))
                for block in text.split("\n\n") if block.strip()]

    def test_perf_script_shows_the_same_names(self, real):
        rewrite(real, "--remap", "--discard-unused")
        before, after = self.names(real), self.names("result")
        assert [head for head, _ in after] == [head for head, _ in before]
        # Two unwinders may part ways on the odd sample, as during an exec.
        assert sum(a == b and bool(a[1]) for a, b in zip(before, after)) > 0.9 * len(before)
        assert folded("result") == folded(real)

    # From a pipe in the other byte order, perf takes the name of no event.
    @pytest.mark.parametrize("route, order", [("file", "<"), ("file", ">"), ("proto", "<"), ("proto", ">"),
                                              ("pipe", "<")])
    def test_perf_reads_remapped_tracepoints(self, order, route):
        names = ["sched:sched_switch", "cpu-clock", "irq:softirq_entry"]
        fields = perf.USUAL_FIELDS | perf.IDENTIFIER
        recording = running_app(Event(names[0], type=2, config=301, fields=fields | perf.RAW), Event(fields=fields),
                                Event(names[2], type=2, config=7, fields=fields | perf.RAW), order=order)
        recording.features[1] = printk_formats = b'0xffffffff9a5c31d0 : "a format"\n'
        for event in range(len(names)):
            recording.sample(PID, APP, event=event, raw=bytes(4))
        data = rewrite(recording, "--remap", "--to", "perf-proto" if route == "proto" else "perf").data
        assert printk_formats[:18] not in data
        if route == "pipe":
            with subprocess.Popen([STACKMILL, "rewrite", "result", "-q", "-o", "-"], stdout=subprocess.PIPE) as writer:
                shown = tool("perf", "script", "-i", "-", "-F", "event", stdin=writer.stdout)
        else:
            if route == "proto":
                Path("result").unlink()
                rewrite(data)
            shown = tool("perf", "script", "-i", "result", "-F", "event")
        assert re.findall(r"(\S+):\s", shown) == names

    def test_perf_reads_what_went_through_the_proto_and_a_pipe(self, real):
        rewrite(real, "--to", "perf-proto")
        stackmill("rewrite", real, "--unwind", "-o", "direct.data")
        with subprocess.Popen([STACKMILL, "rewrite", "result", "-q", "-o", "-"], stdout=subprocess.PIPE) as writer:
            assert self.names(stdin=writer.stdout) == self.names("direct.data") != []
