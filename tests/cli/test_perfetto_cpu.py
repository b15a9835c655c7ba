"""CPU profiles from Perfetto traces: samples, counters, processes, filters and health."""

from pathlib import Path

import pytest
from support.app import warned
from support.pprof import Profile
from support.tools import folded, parse_folded, pprof, stackmill
from support.trace import (SECOND, Sequence, field, frame, ftrace, message, process, started, task_ended,
                           task_started)


def parts(*arguments):
    stackmill("convert", *arguments, "--split", "--to", "folded", "--weight", "samples", "-o", "parts")
    return {path.name: parse_folded(path.read_bytes()) for path in Path("parts").iterdir()}


def two_processes():
    trace, writer = started(timebase={2: 100, 4: 1})
    trace += process(20, "/bin/server --fast", threads={21: "pool"})
    trace += writer.sample(["main", "draw"], 1 * SECOND)
    trace += writer.sample(["main", "listen"], 2 * SECOND, pid=20, cpu=1)
    return trace + writer.sample(["start", "serve"], 3 * SECOND, pid=20, tid=21, cpu=2)


def test_a_clock_has_nanoseconds_a_period_and_a_time():
    profile = pprof(two_processes())
    assert profile.types == [("cpu-clock_sample", "count"), ("cpu-clock_event", "nanoseconds")]
    assert (profile.totals, profile.period) == ([3, 30_000_000], 10_000_000)
    assert (profile.time, profile.duration) == (1001 * SECOND, 2 * SECOND)


def test_running_totals_become_weights_by_cpu_and_in_time_order():
    trace, writer = started(timebase={2: 100, 4: 10}, followers=[{1: 11}])
    trace += writer.sample(None, 20, more={6: 150, 7: [15], 18: 4}) + writer.sample(["a"], 10, more={6: 100, 7: [10]})
    trace += writer.sample(["b"], 30, more={6: 400, 7: [17]}) + writer.sample(["c"], 25, cpu=1, more={6: 7, 7: [1]})
    cycles = folded(trace, weight="period")
    assert cycles == {"app;a": 100, "app;b": 250, "app;c": 7}
    assert folded(trace, "--event", "instructions", weight="period") == {"app;a": 10, "app;b": 2, "app;c": 1}
    assert ": 3 samples" in cycles.stderr and not cycles.warnings


def test_the_first_total_does_not_bring_in_what_a_ring_buffer_overwrote():
    trace, writer = started(timebase={2: 100, 4: 10})
    trace += writer.sample(["a"], 1, more={6: 10**9}) + writer.sample(["b"], 2, more={6: 10**9 + 50})
    assert folded(trace, weight="period") == {"app;a": 50, "app;b": 50}


@pytest.mark.parametrize("event, name", [
    ({3: message({1: "sched:sched_switch"})}, "sched:sched_switch"),
    ({5: message({1: 4, 2: 0x11})}, "raw-4-0x11"),
    ({4: 13, 10: "mine"}, "mine"),
    ({4: 13}, "cache-misses"),
])
def test_names_of_events(event, name):
    trace, writer = started(timebase={1: 500, **event})
    profile = pprof(trace + writer.sample(["f"]))
    assert (profile.types[1], profile.totals) == ((f"{name}_event", "count"), [1, 500])


def test_stack_samples_inline_and_interned():
    trace, writer = started()
    counter = message({2: "wall", 3: 1, 5: 1000})
    trace += writer.packet({59: field(100, message({2: counter, 3: message({2: "faults"})}))})
    inline = message({1: [message({1: "main", 2: "main.py", 3: 4}), message({1: "parse"})]})
    trace += writer.packet({135: message({1: message({2: 7}), 3: message({2: 3, 3: 2}), 5: inline, 11: 2, 14: [9]})})
    stack = writer.stack(["native"])
    interned = writer.definitions() + field(48, message({1: 5, 3: 8})) + field(50, field(1, 6) + counter)
    trace += writer.packet({12: interned, 135: message({2: 5, 6: stack, 10: 6, 11: 5})})
    trace += writer.packet({135: message({2: 99, 6: stack})}) + process(7, "app", threads={8: "helper"})

    result = folded(trace, "--pid", 7, weight="period")
    assert result == {"app;main;parse": 2000, "helper;native": 5000} and warned(result, "unknown interned id")
    assert folded(trace, "--event", "faults", weight="period") == {"app;main;parse": 9}
    (sample,) = pprof(trace, "--cpu", 3, "--label", "execution_mode").samples
    assert (sample.labels, sample.frames[1].lines[0][2:4]) == ({"execution_mode": "Host Kernel"}, ("main.py", 4))


def test_streaming_samples_add_their_deltas_up_across_packets():
    writer = Sequence()
    trace = writer.reset() + writer.packet({44: message({1: 3, 2: 4, 5: "CrRendererMain", 6: 100})})
    first, second = writer.stack(["a"]), writer.stack(["b"])
    trace += writer.packet({12: writer.definitions(), 54: message({1: [first, second], 2: [10, 20]})})
    trace += writer.packet({54: message({1: [first], 2: [-5]})})
    assert folded(trace) == {"CrRendererMain;a": 2, "CrRendererMain;b": 1}
    samples = pprof(trace, "--label", "timestamp_ns").samples
    assert [sample.labels["timestamp_ns"] for sample in samples] == [110_000, 130_000, 125_000]


@pytest.mark.parametrize("options, leaves", [
    ("--pid 20", "listen serve"), ("--tid 21", "serve"), ("--cpu 0-1", "draw listen"), ("--comm pool", "serve"),
    ("--comm server", "listen"), ("--time 1.5,2", "listen"), ("--time +2,", "serve"), ("--focus ^main", "draw listen"),
    ("--ignore ^main", "serve"),
])
def test_filters(options, leaves):
    assert sorted(stack.split(";")[-1] for stack in folded(two_processes(), *options.split())) == leaves.split()


def test_a_filter_that_nothing_passes():
    assert warned(folded(two_processes(), "--pid", 99), "no sample passes")


def test_labels():
    keys = "pid,tid,cpu,comm,thread_comm,timestamp_ns,execution_mode"
    (sample,) = pprof(two_processes(), "--tid", 21, "--label", keys).samples
    assert sample.labels == dict(zip(keys.split(","), (20, 21, 2, "/bin/server", "pool", 3 * SECOND, "Host User")))


def test_split_by_process_with_its_own_time():
    assert parts(two_processes()) == {"app.7.folded": {"app;main;draw": 1},
                                      "server.20.folded": {"/bin/server;main;listen": 1, "pool;start;serve": 1}}
    stackmill("convert", two_processes(), "--split")
    server = Profile(Path("profiles/server.20.pb.gz").read_bytes())
    assert (server.time, server.duration) == (1002 * SECOND, SECOND)


@pytest.mark.parametrize("evidence", [task_ended(50, 7), task_started(50, 7, "zygote")])
def test_ftrace_shows_that_a_pid_was_reused_wherever_it_is_in_the_file(evidence):
    trace, writer = started()
    trace += writer.sample(["first"], 10) + writer.sample(["second"], 90) + process(7, "next", time=60)
    assert parts(trace + evidence) == {"app.7.folded": {"app;first": 1}, "next.7.folded": {"next;second": 1}}


def test_without_evidence_a_pid_is_one_process():
    trace, writer = started()
    trace += writer.sample(["first"], 10) + process(7, "next", time=60) + writer.sample(["second"], 90)
    assert parts(trace) == {"next.7.folded": {"next;first": 1, "next;second": 1}}


def test_names_of_threads():
    trace, writer = started()
    trace += process(7, "app", threads={9: "mine"}) + task_started(1, 8, "app") + ftrace(2, 236, {1: 8, 3: "renamed"})
    trace += writer.sample(["a"], tid=8) + writer.sample(["b"], tid=9) + writer.sample(["c"], pid=30, tid=9)
    assert folded(trace) == {"renamed;a": 1, "mine;b": 1, ":9;c": 1}


def test_another_machine_has_its_own_pids():
    trace, writer = started()
    guest = Sequence(2, machine=5)
    trace += writer.sample(["host"]) + guest.reset() + guest.sample(["guest"])
    assert parts(trace) == {"app.7.folded": {"app;host": 1}, "unknown.7.folded": {":7;guest": 1}}


def test_losses_are_explained():
    trace, writer = started()
    trace += writer.sample([frame("ERROR MEMORY_INVALID", "/ERROR", 0), "f"]) + writer.sample([])
    trace += b"".join(writer.sample(1, more={18: reason}) for reason in (1, 2, 3, 4))
    trace += b"".join(writer.sample(None, cpu=cpu, more={17: lost}) for cpu, lost in ((3, 10), (1, 5), (3, 1)))
    result = folded(trace + writer.sample(None, more={19: message({1: 1})}))
    assert result == {"app;ERROR MEMORY_INVALID;f": 1}
    assert warned(result, "perf_cpu_lost_records", "5 on CPU 1, 11 on CPU 3", "ring_buffer_pages")
    assert warned(result, "(perf_samples_skipped): 2 ", "profileable")
    assert warned(result, "(perf_samples_skipped_dataloss): 1 ", "frequency")
    assert warned(result, "guardrail") and len(result.warnings) == 4
    assert "1 sample, 19 lost, 1 truncated" in result.stderr
