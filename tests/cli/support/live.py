"""Running `stackmill record` on real programs, with no perf to be found."""

import contextlib
import functools
import os
import signal
import subprocess
from pathlib import Path

from .tools import PROGRAMS, STACKMILL, parse_folded, stackmill, tool, unavailable

SOURCES = PROGRAMS / "record"
TO_FOLDED = ["-o", "out.folded", "--weight", "samples", "--symbols", "functions"]


@functools.cache
def kernel_refusal():
    """Asks perf, so that a recorder that is broken cannot excuse its own tests."""
    probe = ["perf", "record", "-e", "cpu-clock:k", "--no-buildid", "--no-bpf-event", "-o", os.devnull, "true"]
    try:
        return subprocess.run(probe, capture_output=True).returncode != 0
    except FileNotFoundError:
        return os.geteuid() != 0


def without_perf(**variables):
    if kernel_refusal():
        unavailable("perf_event_open is not permitted here; see kernel.perf_event_paranoid")
    return {**os.environ, "PATH": "/nonexistent", **variables}


def build_work(name="work", *flags):
    tool("gcc", "-O2", "-fomit-frame-pointer", "-fno-ipa-cp", "-fno-ipa-sra", "-D_GNU_SOURCE", "-pthread", *flags,
         SOURCES / "work.c", "-o", name)
    return f"./{name}"


def result():
    return parse_folded(Path("out.folded").read_bytes())


def record(*arguments, env=None, **options):
    """The count of each folded stack. The result also has the run's `stdout`, `stderr` and `warnings`."""
    done = stackmill("record", *TO_FOLDED, *arguments, env=without_perf(**env or {}), **options)
    stacks = result()
    stacks.stdout, stacks.stderr, stacks.warnings = done.stdout.decode(), done.stderr, done.warnings
    return stacks


def count(stacks, *parts):
    """Of the stacks that have all of `parts`."""
    return sum(value for stack, value in stacks.items() if all(part in stack for part in parts))


def with_usual_signals():
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def running(*command):
    """In a process group of its own, as a shell would start it. Whatever is left of that is killed."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([str(word) for word in command], env=without_perf(), text=True, start_new_session=True,
                          preexec_fn=with_usual_signals, **pipes) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def recording(*arguments):
    return running(STACKMILL, "record", *TO_FOLDED, *arguments)
