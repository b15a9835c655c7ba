"""Real recordings of a program with frame pointers, held against `perf script` and Go's pprof."""

import re
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from support.tools import PROGRAMS, folded, perf_record, pprof, stackmill, tool, unavailable

SOURCE = PROGRAMS / "frame_pointers" / "workers.c"
OWN_FUNCTIONS = set(re.findall(r"^\w[\w *]*?(\w+)\(.*\)$", SOURCE.read_text(), re.M))
SAMPLING = "-g", "-c", "1000000"

ScriptSample = namedtuple("ScriptSample", "thread period event frames")  # frames are (name, file), root first


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    path = tmp_path_factory.mktemp("workers") / "workers"
    tool("gcc", "-O0", "-fno-omit-frame-pointer", "-D_GNU_SOURCE", "-pthread", "-Wl,--build-id", SOURCE, "-o", path)
    return path


def perf_script(path):
    text = tool("perf", "script", "-i", path, "--no-inline", "-F", "comm,period,event,ip,sym,dso")
    for block in filter(str.strip, text.split("\n\n")):
        head, *lines = block.strip().splitlines()
        thread, period, event = re.match(r"(.*?) +(\d+) +(\S+):", head).groups()
        frames = [re.fullmatch(r"\s*\w+ (.*) \((.*)\)", line).groups() for line in reversed(lines)]
        yield ScriptSample(thread, int(period), event, frames)


def outline(thread, names):
    """The program's own functions. What a library's are called depends on the debug files that are installed."""
    return thread, *(name for name in names if name in OWN_FUNCTIONS)


def assert_agrees_with_perf(path, event="cpu-clock"):
    """Returns the weight of each outline."""
    samples = [sample for sample in perf_script(path) if sample.event.startswith(event)]
    for weight, value_of in ("samples", lambda sample: 1), ("period", lambda sample: sample.period):
        theirs, ours = Counter(), Counter()
        for sample in samples:
            theirs[outline(sample.thread, (name for name, _ in sample.frames))] += value_of(sample)
        for stack, value in folded(path, "--symbols", "functions", "--event", event, weight=weight).items():
            thread, *names = stack.split(";")
            if names != ["[lost]"]:
                ours[outline(thread, names)] += value
        assert ours == theirs
    return ours


@pytest.mark.parametrize("options", [[], ["-z"], ["--threads"], ["--buildid-mmap"], ["--no-buildid"]], ids=str)
def test_threads(workers, options):
    if options and options[0] not in subprocess.run(["perf", "record", "-h"], capture_output=True, text=True).stderr:
        unavailable(f"this perf lacks {options[0]}")
    outlines = assert_agrees_with_perf(perf_record(*SAMPLING, *options, "--", workers, "threads"))
    assert outlines["helper", "work", "heavy", "spin"]
    assert outlines["workers", "main", "run_threads", "work", "heavy", "spin"]


def test_fork_and_exec(workers):
    outlines = assert_agrees_with_perf(perf_record(*SAMPLING, "--", workers, "exec"))
    assert outlines["workers", "main", "fork_and_exec", "work", "heavy", "spin"]
    assert outlines["workers", "main", "work", "heavy", "spin"]


def test_attached_to_a_threaded_process(workers):
    with subprocess.Popen([workers, "until-eof"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        # perf stops when its command does, and this one competes for the CPU on equal terms.
        path = perf_record(*SAMPLING, "-p", process.pid, "--", workers, "exec")
    assert {thread for thread, *names in assert_agrees_with_perf(path) if "spin" in names} == {"workers", "helper"}


def test_pipe_mode(workers):
    perf_record("--", "true")  # skips where perf cannot record
    data = subprocess.run(["perf", "record", "--no-bpf-event", "-e", "cpu-clock", *SAMPLING, "-o", "-", workers],
                          capture_output=True, check=True).stdout
    Path("piped.data").write_bytes(data)
    assert assert_agrees_with_perf("piped.data")["workers", "main", "work", "heavy", "spin"]
    assert folded("-", input=data) == folded("piped.data")


@pytest.mark.parametrize("event", ["cpu-clock", "task-clock"])
def test_group_read(workers, event):
    path = perf_record("-e", "{cpu-clock,task-clock}:S", *SAMPLING, "--", workers)
    assert assert_agrees_with_perf(path, event)["workers", "main", "work", "heavy", "spin"]


def test_kernel_frames(workers):
    path = perf_record(*SAMPLING, "--", workers, "syscalls")
    leaves = Counter(sample.frames[-1] for sample in perf_script(path) if sample.frames)
    (name, file), count = leaves.most_common(1)[0]
    if "kernel" not in file and "vmlinux" not in file or name == "[unknown]":
        unavailable("perf cannot sample and name the kernel here")
    samples = pprof(path, "--symbols", "functions").samples
    assert sum(sample.values[0] for sample in samples if sample.frames[0].lines[0].name == name) == count


def test_gos_pprof_shows_the_same_top_list(workers):
    path = perf_record(*SAMPLING, "--", workers, "threads")
    stackmill("convert", path, "--symbols", "functions", "--weight", "samples")
    top = tool("go", "tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", "profile.pb.gz")
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)$", top, re.M)

    own, total = Counter(), Counter()
    for sample in perf_script(path):
        own.update(name for name, _ in sample.frames[-1:])
        total.update({name for name, _ in sample.frames})
    assert total["spin"]
    assert {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows if name in OWN_FUNCTIONS} == {
        name: (own[name], total[name]) for name in total.keys() & OWN_FUNCTIONS}
