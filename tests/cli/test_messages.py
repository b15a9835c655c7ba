"""What people see: help, usage errors, progress, the summary and warnings."""

import contextlib
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from support import recording as perf
from support.app import APP, PID, add_sample, launch, running_app, sampled_app, stacks, warned
from support.linked import link
from support.recording import Event, Recording
from support.tools import STACKMILL, stackmill


@pytest.mark.parametrize("arguments", [["--help"], ["-h"], ["help"], ["convert", "--help"], ["help", "convert"],
                                       ["record", "--help"], ["perf_to_profile", "--help"]], ids=" ".join)
def test_help_has_examples(arguments):
    done = stackmill(*arguments)
    assert b"usage: stackmill" in done.stdout and b"example" in done.stdout and not done.stderr


def test_version():
    assert re.fullmatch(rb"stackmill \d+\.\d+\.\d+\n", stackmill("--version").stdout)


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_text_that_cannot_be_written_is_a_failure(flag):
    with open("/dev/full", "w") as full:
        assert subprocess.run([STACKMILL, flag], stdout=full).returncode == 1


@pytest.mark.parametrize("arguments, word", [([], "usage"), (["konvert"], "konvert")])
def test_no_such_command(arguments, word):
    done = stackmill(*arguments, status=2)
    assert word in done.stderr and not done.stdout


@pytest.mark.parametrize("arguments, word", [
    ("--bogus", "--bogus"), ("-Z", "-Z"), ("-o", "needs a value"), ("--to png", "png"), ("-o out.png", "out.png"),
    ("-j 0", "--jobs"), ("-j -1", "--jobs"), ("--symbols all", "all"), ("--weight heavy", "heavy"),
    ("--pid 1,x", "1,x"), ("--tid 4294967296", "--tid"), ("--cpu 3-1", "3-1"), ("--comm a,,b", "'a,,b'"),
    ("--time 5", "FROM,TO"), ("--time 2,1", "FROM,TO"), ("--time 99999999999999999999,", "FROM,TO"),
    ("--focus (", "regular expression"), ("--label colour", "thread_comm"), ("--thread-type 7", "TID=TYPE"),
    ("- -", "only once"), ("--split -o -", "folder"),
])
def test_wrong_usage_exits_with_2_and_writes_nothing(arguments, word):
    done = stackmill("convert", sampled_app(), *arguments.split(), status=2)
    assert word in done.stderr and not done.stdout and os.listdir() == ["input1.data"]


@pytest.mark.parametrize("option", ["--symfs", "--kallsyms"])
def test_place_of_symbols_must_exist(option):
    assert "absent" in stackmill("convert", sampled_app(), option, "absent", status=1).stderr


def on_terminal(*arguments, status=0, kind="xterm"):
    Path("perf.data").write_bytes(sampled_app().as_file())
    screen, terminal = pty.openpty()
    with subprocess.Popen([STACKMILL, "convert", "--symbols", "none", *arguments], stdin=terminal, stdout=terminal,
                          stderr=terminal, env={**os.environ, "TERM": kind}) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that its other end is closed
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert process.returncode == status, shown
    return shown.decode()


def test_progress_bar_is_erased_before_the_summary():
    assert re.search(r"\rreading \[[# ]+\] +\d+%.*\rwriting.*\r\x1b\[Kstackmill: wrote [^\r]*\r\n$", on_terminal())


def test_no_progress_bar_where_it_cannot_be_erased():
    assert on_terminal(kind="dumb").startswith("stackmill: wrote")
    assert "\r" not in stackmill("convert", sampled_app()).stderr


def test_quiet_hides_progress_and_summary_but_not_warnings():
    assert on_terminal("-q") == ""
    done = stackmill("convert", running_app(), "-q")
    assert done.warnings and done.stderr.splitlines() == done.warnings


@pytest.mark.parametrize("arguments", [["-"], ["-o", "-"]], ids=["input", "output"])
def test_terminal_is_not_used_for_binary_data(arguments):
    assert "is a terminal" in on_terminal(*arguments, status=2)


def test_summary_counts_samples_losses_and_unnamed_frames():
    recording = link("int main(void) {}").recording("main", "main", "main")
    recording.sample(PID, 0x10)
    assert re.search(r"profile.pb.gz: 4 samples, 0 lost.* 25.0% .*unnamed", stackmill("convert", recording).stderr)


def test_text_from_a_recording_cannot_steer_the_terminal():
    recording = Recording()
    launch(recording, PID, "a\x1b[2J\nb")
    done = stackmill("convert", add_sample(recording))
    assert warned(done, r"a\x1b[2J\x0ab") and "\x1b" not in done.stderr


FAULTS = {  # the key words of each warning, and what to change in a good sample to deserve it
    "no main mapping": {"pid": 8},
    "sample addresses": {"ip": 0x10},
    "call-chain frames": {"caller": 0x10},
    "branch ends": {"branch": (0x10, 0x20)},
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("bad", [2, 3], ids=["1%", "more"])
def test_each_share_above_one_percent_has_its_own_warning(fault, bad):
    recording = running_app(Event(fields=perf.USUAL_FIELDS | perf.BRANCH_STACK, branch_type=perf.BRANCH_ANY))
    recording.mmap(8, APP, 0x1000, "/lib/only.so")

    def sample(pid=PID, ip=APP, caller=APP + 1, branch=(APP, APP)):
        recording.sample(pid, ip, caller, branches=[branch])
    for number in range(200):
        sample(**FAULTS[fault] if number < bad else {})
    result = stacks(recording)
    assert len(result.warnings) == len(warned(result, fault, "1.5%")) == (bad > 2)
