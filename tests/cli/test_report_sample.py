"""report-sample: simpleperf's rules for threads and stacks, gap removal, filters and the text."""

from pathlib import Path

import pytest
from support import simpleperf as s
from support.recording import IN_USER, KERNEL_PID, KERNEL_START, Event, Recording
from support.simpleperf import AT, LIBAPP, PID, Simpleperf, app, event, report
from support.tools import folded, stackmill

WHOLE, BROKEN = ("__start_thread", "work"), ("work", "memcpy")


def test_the_text():
    recording = app()
    recording.meta(app_package_name="com.example", android_sdk_version="34")
    recording.stack("__libc_init", "_ZN3app4drawEi", time=5, period=9)
    recording.switch(PID, out=True, time=6)
    recording.lost(11)
    assert stackmill("report-sample", "--show-callchain", "-i", recording).stdout.decode() == """\
meta_info:
  trace_offcpu: false
  event_type: cpu-cycles
  app_package_name: com.example
  android_sdk_version: 34
sample:
  event_type: cpu-cycles
  time: 5
  event_count: 9
  thread_id: 7
  thread_name: app
  vaddr_in_file: 10
  file: /data/app/libapp.so
  symbol: app::draw(int)
  callchain:
    vaddr_in_file: 110
    file: /system/lib64/libc.so
    symbol: __libc_init
context_switch:
  switch_on: false
  time: 6
  thread_id: 7
lost_situation:
  sample_count: 1
  lost_count: 11
"""


def test_a_name_cannot_forge_lines():
    recording = app()
    recording.comm(PID, "a\nsample:\x1b[2J")
    recording.stack("work")
    assert [sample["thread_name"] for sample in report(recording)] == [r"a\x0asample:\x1b[2J"]


def test_a_switch_of_the_whole_cpu():
    recording = app()
    recording.add_with_id(15, recording.pack("II", 1, 1), pid=PID, tid=9, time=4)
    assert report(recording, kind="context_switch") == [{"switch_on": "true", "time": "4", "thread_id": "9"}]


def test_off_cpu_needs_a_clock():
    recording = app(event(0, 0))
    recording.meta(trace_offcpu="true")
    assert "cpu-clock" in stackmill("report-sample", "-i", recording, status=1).stderr


@pytest.mark.parametrize("stack, shown", [
    (["memcpy", "__start_thread", "work"], ["__start_thread", "work"]),
    (["work", 0x999000000, "memcpy"], ["memcpy"]),
    (["work", 0x999000000], ["work", "*unknown[+999000000]"]),
], ids=["at-the-start-of-the-thread", "at-an-unknown-file", "but-not-at-the-leaf"])
def test_a_stack_is_cut(stack, shown):
    recording = app()
    recording.stack(*stack)
    assert report(recording)[0].names == shown


def test_the_first_entry_of_a_chain_stays_unless_it_is_the_leaf():
    recording = app()
    recording.sample(PID, AT["memcpy"], chain=[IN_USER, AT["work"]])
    assert report(recording)[0].names == ["work", "memcpy"]
    assert folded(recording) == {"app;work;memcpy": 1}


@pytest.mark.parametrize("available, leaves", [
    ("false", ["work"]), ("true", ["*[kernel.kallsyms][+ffffffff81000000]"] * 2)])
def test_removing_unknown_kernel_symbols(available, leaves):
    recording = app()
    recording.meta(kernel_symbols_available=available)
    recording.mmap(KERNEL_PID, KERNEL_START, 0x1000, "[bpf]")
    recording.stack("work", KERNEL_START)
    recording.stack(KERNEL_START)
    assert [sample.names[-1] for sample in report(recording, "--remove-unknown-kernel-symbols")] == leaves


def times(samples):
    return [int(sample["time"]) for sample in samples]


@pytest.mark.parametrize("gaps, kept", [(None, [1, 5, 6, 7, 8, 9, 10]), (0, range(1, 12)), (4, [1, 5, 10])])
def test_short_runs_of_broken_stacks_are_removed(gaps, kept):
    recording = app()
    for time, stack in enumerate([WHOLE, *[BROKEN] * 3, WHOLE, *[BROKEN] * 4, WHOLE, BROKEN], 1):
        recording.stack(*stack, time=time)
    assert times(report(recording, gaps=gaps)) == list(kept)
    assert folded(recording).total() == 11


def test_waiting_samples_come_thread_by_thread_under_their_latest_name():
    recording = app()
    for time, tid in (9, 8), (2, PID), (3, 8):
        recording.stack(*BROKEN, tid=tid, time=time)
        recording.comm(PID, f"after-{time}", tid=8)
    assert [(sample["time"], sample["thread_name"]) for sample in report(recording)] == [
        ("9", "after-2"), ("3", "after-2"), ("2", "app")]


def who_and_where(recording):
    return [(sample["thread_name"], sample.names[-1]) for sample in sorted(report(recording), key=lambda s: s["time"])]


def test_an_exec_keeps_the_mappings():
    recording = app()
    recording.comm(PID, "next", exec=True)
    recording.stack("work")
    assert who_and_where(recording) == [("next", "work")]


def test_a_thread_takes_its_process_s_name_when_it_is_first_mentioned():
    recording = app()
    recording.stack("work", tid=8)
    recording.comm(PID, "renamed")
    recording.stack("work", tid=8)
    recording.stack("work", pid=0)
    assert who_and_where(recording) == [("app", "work"), ("app", "work"), ("swapper", f"*unknown[+{AT['work']:x}]")]


def test_exit_forgets_a_thread_but_not_for_those_that_outlive_it():
    recording = app()
    recording.fork(PID, PID, tid=8)
    recording.exit(PID)
    recording.stack("work")
    recording.stack("work", tid=8)
    assert who_and_where(recording) == [("unknown", f"*unknown[+{AT['work']:x}]"), ("app", "work")]


def test_a_fork_lays_the_parent_s_mappings_over_the_child_s():
    recording = app()
    recording.mmap(20, LIBAPP, 0x2000, "/own")
    recording.fork(20, PID)
    recording.fork(30, PID, tid=31)  # neither a thread nor a process
    recording.stack("work", pid=20)
    recording.stack(LIBAPP + 0x1010, pid=20)
    recording.stack("work", pid=30, tid=31)
    assert who_and_where(recording) == [
        ("app", "work"), ("app", "*own[+10]"), ("unknown", f"*unknown[+{AT['work']:x}]")]


@pytest.mark.parametrize("form", [Recording.as_file, Recording.as_pipe])
def test_linux_perf_is_read_in_file_order_under_the_same_rules(form):
    recording = Recording(Event("ignored", 0, 0))
    recording.sample(PID, 0x1010, 0x1101, time=9)
    recording.mmap(PID, 0x1000, 0x1000, "/opt/app", 0x3000, time=1)
    recording.sample(PID, 0x1010, 0x1101, time=5)
    recording.lost(4)
    recording.lost_samples(4)
    samples = report(form(recording))
    assert [sample.names for sample in samples] == [["*unknown[+1010]"], ["*app[+101]", "*app[+10]"]]
    assert samples[0]["event_type"] == "cpu-cycles"
    assert report(form(recording), kind="lost_situation")[0]["lost_count"] == "4"


def crowd():
    """Each sample's time is its number."""
    recording = Simpleperf()
    recording.meta(clockid="monotonic")
    for pid, tid, name in (1, 1, "zygote"), (1, 2, "Binder:1"), (3, 3, "system"), (3, 4, "Render"):
        recording.comm(pid, name, tid)
        recording.sample(pid, 0, tid=tid, time=tid, cpu=tid - 1)
    recording.sample(5, 0, time=5, cpu=7)
    return recording


@pytest.mark.parametrize("flags, kept", [
    ("--cpu 0,2-3", [1, 3, 4]),
    ("--include-pid 1,5", [1, 2, 5]),
    ("--exclude-pid 1 --exclude-pid 5", [3, 4]),
    ("--include-tid 2,3 --exclude-tid 3", [2]),
    ("--include-process-name ^sys", [3, 4]),
    ("--exclude-process-name zyg", [3, 4]),
    (r"--include-thread-name (?:r):\d --include-thread-name Ren", [2, 4]),
    ("--exclude-thread-name Ren --include-pid 3", [3]),
])
def test_filters(flags, kept):
    assert times(report(crowd(), *flags.split())) == kept


@pytest.mark.parametrize("lines, kept", [
    ("GLOBAL_BEGIN 2\nGLOBAL_END 4\nGLOBAL_BEGIN 5\nGLOBAL_END 6\n", [2, 3, 5]),
    ("CLOCK monotonic\r\n\r\nPROCESS_BEGIN 3 4\r\nPROCESS_END 3 9", [4]),
    ("THREAD_BEGIN 1 0\nTHREAD_END 1 9\nTHREAD_BEGIN 2 0\n", [1]),
])
def test_a_file_of_time_ranges(lines, kept):
    Path("ranges").write_bytes(lines.encode())
    assert times(report(crowd(), "--filter-file", "ranges")) == kept


@pytest.mark.parametrize("lines, cause", [
    ("CLOCK perf\n", "the recording's is 'monotonic'"),
    ("GLOBAL_BEGIN 1\nGLOBAL_END soon\n", "line 2"),
    ("GLOBAL_BEGIN 5\nGLOBAL_END 9\nGLOBAL_BEGIN 1\nGLOBAL_END 2\n", "line 4"),
])
def test_a_bad_file_of_time_ranges(lines, cause):
    Path("ranges").write_text(lines)
    assert cause in stackmill("report-sample", "-i", crowd(), "--filter-file", "ranges", status=1).stderr


@pytest.mark.parametrize("flags", ["--remove-gaps many", "--include-thread-name (", "--nonsense", "perf.data"])
def test_wrong_usage(flags):
    assert flags.split()[-1] in stackmill("report-sample", "-i", crowd(), *flags.split(), status=2).stderr


def test_the_input_is_not_overwritten():
    Path("perf.data").write_bytes(data := s.app().as_file())
    stackmill("report-sample", "-o", "perf.data", status=1)
    assert Path("perf.data").read_bytes() == data
