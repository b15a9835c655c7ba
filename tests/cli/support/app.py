"""The made-up program that most built recordings are about, and ways to look at the result without names."""

from .recording import Recording
from .tools import folded, pprof

PID = 7
APP = 0x10000  # where /opt/app is mapped, from its first byte
STACK = "app;app+0x100;app+0x10"  # what add_sample() gives


def launch(recording, pid, name, start=APP, **options):
    recording.comm(pid, name, exec=True, **options)
    recording.mmap(pid, start, 0x10000, f"/opt/{name}", **options)


def running_app(*events, **options):
    recording = Recording(*events, **options)
    launch(recording, PID, "app")
    return recording


def add_sample(recording, pid=PID, **options):
    recording.sample(pid, APP + 0x10, APP + 0x101, **options)
    return recording


def sampled_app(*events, **options):
    return add_sample(running_app(*events, **options))


def busy_app(samples, **options):
    """Every sample has a stack of its own."""
    recording = running_app(**options)
    for number in range(samples):
        recording.sample(PID, APP + number % 251, APP + 0x1001 + number // 251)
    return recording


def stacks(*arguments, **options):
    return folded(*arguments, "--symbols", "none", **options)


def profile_of(*arguments, **options):
    return pprof(*arguments, "--symbols", "none", **options)


def warned(result, *words):
    """The warnings that have all of `words`."""
    return [warning for warning in result.warnings if all(str(word) in warning for word in words)]
