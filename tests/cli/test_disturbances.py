"""The world changes under a run: a file shrinks, or the reader of the output goes away."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import snapshots
from support.app import busy_app
from support.tools import STACKMILL, tool


def shrink_after(call, number, path, size, *arguments):
    """strace stops the program after that system call on `path`, which a timer could not do reliably."""
    tool("strace", "-o", os.devnull, "true")
    calls = Path("calls")
    calls.touch()
    os.mkdir("out")
    command = ["strace", "-f", "-o", calls, "-P", Path(path).resolve(), "-e", f"trace={call}", "-e",
               f"inject={call}:signal=SIGSTOP:when={number}", STACKMILL, *arguments, "-o", "out/result"]
    # LeakSanitizer cannot work under a tracer.
    environment = {**os.environ, "ASAN_OPTIONS": "exitcode=99:detect_leaks=0"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as tracer:
        while "stopped by SIGSTOP" not in calls.read_text():
            assert tracer.poll() is None, tracer.stderr.read()
            time.sleep(0.01)
        os.truncate(path, size)
        os.kill(int(calls.read_text().split()[0]), signal.SIGCONT)
        error = tracer.communicate(timeout=120)[1]
    assert tracer.returncode == 1 and not os.listdir("out"), error
    return error


@pytest.mark.parametrize("command", ["convert", "rewrite"])
def test_recording_shrinks(command):
    data = busy_app(20_000).as_file()
    Path("perf.data").write_bytes(data)
    error = shrink_after("pread64", 10, "perf.data", len(data) // 2, command, "perf.data", "-j", "1")
    assert "perf.data" in error and "while" in error


@pytest.mark.parametrize("command", [["convert"], ["rewrite", "--unwind"]], ids=["convert", "rewrite"])
def test_binary_shrinks(command):
    snapshots.build("-g")
    Path("perf.data").write_bytes(snapshots.run().recording().as_file())
    assert "a binary shrank" in shrink_after("close", 1, "app", 0, *command, "perf.data", "-j", "1")


@pytest.mark.parametrize("arguments", [
    "convert -o -", "convert --to folded", "rewrite perf.data -o -", "report-sample", "top", "info --records",
    "query perf.data VALUES(1)"])
@pytest.mark.parametrize("handler, status", [(signal.SIG_DFL, -signal.SIGPIPE), (signal.SIG_IGN, 1)],
                         ids=["default", "ignored"])
def test_closed_output_pipe(arguments, handler, status):
    """As other programs do: SIGPIPE ends it in silence, unless that is ignored."""
    Path("perf.data").write_bytes(busy_app(100).as_file())
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([STACKMILL, *arguments.split()], stdout=writer, stderr=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGPIPE, handler), timeout=120)
    os.close(writer)
    assert (done.returncode, "cannot write: Broken pipe" in done.stderr) == (status, status == 1), done.stderr
    assert os.listdir() == ["perf.data"]
