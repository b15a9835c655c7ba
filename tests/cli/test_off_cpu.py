"""Time that threads spent off the CPU, as a value of its own."""

import os

import pytest
from support import recording as r
from support.recording import Event, Recording
from support.tools import PROGRAMS, folded, perf_record, pprof, tool, unavailable

FIELDS = r.USUAL_FIELDS | r.IDENTIFIER
SECOND = 10**9
MADE_UP_TIME = 2**64 - 2**32


def start(*events):
    recording = Recording(*events)
    recording.comm(7, "app", exec=True)
    recording.mmap(7, 0x10000, 0x1000, "/opt/app")
    return recording


def with_perf_off_cpu(fields):
    return start(Event(fields=FIELDS), Event("offcpu-time", config=10, period=1, fields=fields))


def off_cpu(*arguments):
    return folded(*arguments, "--event", "offcpu-time", weight="period")


def test_sums_of_perf_are_resolved_after_their_process_has_exited():
    recording = with_perf_off_cpu(FIELDS)
    recording.sample(7, 0x10010, time=2 * SECOND)
    recording.sample(7, 0x10010, time=3 * SECOND)
    recording.exit(7, time=4 * SECOND)
    recording.sample(7, 0x10020, 0x10101, event=1, period=5000, time=MADE_UP_TIME)
    assert off_cpu(recording) == {"app;app+0x100;app+0x20": 5000}
    profile = pprof(recording)
    assert profile.types[2:] == [("offcpu-time_sample", "count"), ("offcpu-time_event", "nanoseconds")]
    assert (profile.totals, profile.duration) == ([2, 2000, 1, 5000], SECOND)


def test_samples_inside_the_raw_payload():
    recording = with_perf_off_cpu(r.IDENTIFIER | r.IP | r.TID | r.TIME | r.RAW)
    payload = recording.pack("II", 7, 7) + recording.words(900, 3, r.IN_USER, 0x10020, 0x10101, 0) + bytes(4)
    recording.sample(99, r.KERNEL_START, event=1, raw=payload)  # taken while another task ran
    assert off_cpu(recording) == {"app;app+0x100;app+0x20": 900}


def with_switches(name="sched:sched_switch", kind=2, config=300):
    flags = {"sample_id_all", "comm_exec", "context_switch"}
    return start(Event(fields=FIELDS, flags=flags), Event(name, kind, config, period=1, fields=FIELDS))


def leave(recording, address, seconds, **thread):
    recording.sample(7, address, event=1, period=1, time=seconds * SECOND, **thread)
    recording.switch(7, out=True, time=seconds * SECOND + 1, **thread)


@pytest.mark.parametrize("event", [(), ("context-switches", 1, 3)], ids=["tracepoint", "software"])
def test_a_switch_weighs_the_time_until_its_thread_is_back(event):
    recording = with_switches(*event)
    recording.fork(7, 7, tid=8)
    recording.switch(7, out=False, time=9 * SECOND)  # on another CPU, whose buffer came first
    leave(recording, 0x10010, 2)
    leave(recording, 0x10020, 3, tid=8)
    recording.switch(7, out=False, tid=8, time=4 * SECOND)
    leave(recording, 0x10030, 10)  # never comes back
    assert off_cpu(recording) == {"app;app+0x10": 7 * SECOND, "app;app+0x20": SECOND}
    assert off_cpu(recording, "--tid", 8) == {"app;app+0x20": SECOND}
    profile = pprof(recording)
    assert profile.totals == [0, 0, 3, 3, 2, 8 * SECOND]
    assert " 3 samples" in profile.stderr


def test_time_is_not_given_to_an_older_stack_when_records_were_lost():
    recording = with_switches()
    leave(recording, 0x10010, 2)
    recording.switch(7, out=True, time=50 * SECOND)
    recording.switch(7, out=False, time=51 * SECOND)
    assert off_cpu(recording) == {}


def test_a_deferred_chain_that_comes_after_the_wake_up():
    recording = with_switches()
    recording.kernel()
    chain = [r.IN_KERNEL, r.KERNEL_START + 5, r.IN_USER_DEFERRED, 77]
    recording.sample(7, r.KERNEL_START + 5, chain=chain, event=1, time=2 * SECOND)
    recording.switch(7, out=False, time=3 * SECOND)
    recording.deferred_chain(7, 77, [0x10020], time=4 * SECOND)
    assert off_cpu(recording, "--symbols", "none") == {"app;app+0x20;[kernel.kallsyms]+0x5": SECOND}


@pytest.mark.parametrize("event", [["sched:sched_switch"], ["context-switches", "-c", "1"]], ids=lambda e: e[0])
def test_a_real_program(event):
    if os.geteuid():
        unavailable("only root can sample context switches")
    tool("gcc", "-O0", PROGRAMS / "off_cpu" / "naps.c", "-o", "naps")
    stacks = off_cpu(perf_record("-e", *event, "--switch-events", "--call-graph", "dwarf", "--", "./naps"))
    for function, slept in ("short_nap", 50_000_000), ("long_nap", 300_000_000):
        waited = sum(value for stack, value in stacks.items() if f";main;{function};" in stack)
        assert waited >= 0.8 * slept
