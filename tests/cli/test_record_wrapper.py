"""`stackmill record` as a wrapper: statuses, signals, the terminal, and refusals."""

import os
import pty
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.live import (SOURCES, TO_FOLDED, build_work, count, record, recording, result, running,
                          with_usual_signals, without_perf)
from support.tools import STACKMILL, parse_folded, stackmill, tool, unavailable

SHELL = ["/bin/sh", "-c"]
NOBODY = 65534


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -USR1 $$", 128 + signal.SIGUSR1)])
def test_status_is_the_commands(script, status):
    assert "wrote out.folded" in record(*SHELL, script, status=status).stderr


@pytest.mark.parametrize("command, status", [("absent", 127), ("./absent", 127), ("./text", 126)])
def test_command_that_cannot_run(command, status):
    Path("text").write_text("no program")
    assert f"{command}: cannot run" in stackmill("record", command, status=status, env=without_perf()).stderr
    assert os.listdir() == ["text"]


def test_command_keeps_its_flags_and_its_streams():
    stacks = record(*SHELL, 'read line; echo "$line" "$@"; echo aside >&2', "sh", "-a", "--help", input=b"hello\n")
    assert stacks.stdout == "hello -a --help\n" and stacks.stderr.startswith("aside\n")


def test_command_inherits_nothing_of_ours():
    script = "/bin/ls /proc/$$/fd; /bin/grep -E 'SigIgn|SigBlk' /proc/self/status; ulimit -Sn"
    limited = [*SHELL, 'ulimit -Sn 500; exec "$@"', "sh"]
    outputs = [subprocess.run([*limited, *wrapper, *SHELL, script], capture_output=True, env=without_perf()).stdout
               for wrapper in ([], [STACKMILL, "record", *TO_FOLDED])]
    assert outputs[0] == outputs[1] and outputs[0].endswith(b"500\n")


def test_profile_has_standard_output_to_itself():
    done = stackmill("record", "--to", "folded", *SHELL, f"echo chatter; {build_work()} plain 30", env=without_perf())
    assert count(parse_folded(done.stdout), ";spin") and "chatter" in done.stderr


def test_ctrl_c_on_a_terminal_keeps_the_profile():
    work, environment = build_work(), without_perf()
    ours, theirs = pty.openpty()

    def take_terminal():
        with_usual_signals()
        os.close(os.open(os.ttyname(theirs), os.O_RDWR))

    with subprocess.Popen([STACKMILL, "record", *TO_FOLDED, *SHELL, f"test -t 0 && exec {work} forever 40"],
                          stdin=theirs, stdout=subprocess.PIPE, env=environment, start_new_session=True,
                          preexec_fn=take_terminal) as recorder:
        assert recorder.stdout.readline() == b"ready\n"
        os.write(ours, b"\x03")
        assert recorder.wait(60) == -signal.SIGINT
    os.close(ours)
    os.close(theirs)
    assert count(result(), ";main;work;heavy;spin") > 10


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_signal_reaches_the_command_and_keeps_the_profile(number):
    with recording(build_work(), "forever", "40") as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
        assert recorder.wait(60) == 128 + number
    assert count(result(), ";main;work;heavy;spin") > 10


def test_command_that_outlives_the_signal_is_waited_for():
    with recording(*SHELL, "trap '' TERM; echo ready; read line; exit 7") as recorder:
        recorder.stdout.readline()
        recorder.terminate()
        assert any("wrote" in line for line in recorder.stderr)
        recorder.stdin.close()
        assert recorder.wait(60) == 7


def test_interrupt_leaves_an_attached_process_running():
    with running(build_work(), "wait", "1") as program, recording("-p", program.pid) as recorder:
        assert "recording" in recorder.stderr.readline()
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(60) == 0 and program.poll() is None and Path("out.folded").exists()


def test_duration_ends_the_command():
    assert count(record("--duration", "0.5", build_work(), "forever", "4"), ";main;work;", ";spin") > 0


@pytest.mark.parametrize("flags, status, words", [
    ("-e cpu-clocks", 2, "no event 'cpu-clocks'"),
    ("-F 0", 2, "--frequency expects"),
    ("-F 2000000000", 1, "kernel.perf_event_max_sample_rate"),
    ("--call-graph lbr", 2, "--call-graph expects"),
    ("--call-graph dwarf,70000", 2, "at most 65528"),
    ("--duration nan", 2, "--duration expects"),
    ("--every 1 -o -", 2, "writes a folder"),
    ("-p 1 -a", 2, "not both"),
    ("-p 99999999", 1, "no process 99999999"),
    ("--focus (", 2, "("),
    ("--focus main -o out.data", 2, "need names"),
    ("--label colour", 2, "colour"),
    ("-o out.png", 2, "names no format"),
    ("-o absent/out.html", 1, "absent: cannot write"),
    ("--to html -o .", 1, "Is a directory"),
])
def test_mistake_shows_before_the_command_runs(flags, status, words):
    done = stackmill("record", *flags.split(), *SHELL, ": >ran", status=status, env=without_perf())
    assert words in done.stderr and not os.listdir()


def test_nothing_to_record():
    assert "give a command" in stackmill("record", status=2).stderr


def test_seccomp_filter_is_named_with_its_cure():
    tool("gcc", SOURCES / "forbid.c", "-o", "forbid")
    done = subprocess.run(["./forbid", STACKMILL, "record", *SHELL, ": >ran"], capture_output=True, text=True)
    assert done.returncode == 1 and "--cap-add PERFMON" in done.stderr and os.listdir() == ["forbid"]


@pytest.fixture
def as_nobody():
    """Runs a copy of stackmill in a folder that anyone can reach."""
    if os.geteuid() or Path("/proc/sys/kernel/perf_event_paranoid").read_text() != "2\n":
        unavailable("this needs root, and the usual kernel.perf_event_paranoid of 2")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, NOBODY, NOBODY)
        shutil.copy(STACKMILL, folder)
        shutil.copy(build_work(), folder)
        yield lambda *arguments: subprocess.run(
            ["./stackmill", "record", "--to", "folded", "--weight", "samples", *arguments], cwd=folder,
            user=NOBODY, group=NOBODY, extra_groups=[], capture_output=True, env=without_perf())


def test_without_privileges_user_code_is_recorded(as_nobody):
    done = as_nobody("./work", "plain", "100")
    assert count(parse_folded(done.stdout), "work;_start;", ";main;work;heavy;spin") > 30
    assert b"only user code is recorded" in done.stderr and b"perf_event_paranoid=1" in done.stderr


@pytest.mark.parametrize("flags, cure", [
    (["-a"], "perf_event_paranoid=0"), (["--off-cpu"], "perf_event_paranoid=1"), (["-p", "OURS"], "another user's"),
])
def test_without_privileges_the_cure_is_named(as_nobody, flags, cure):
    done = as_nobody(*[flag.replace("OURS", str(os.getpid())) for flag in flags], "./work", "plain", "1")
    assert done.returncode == 1 and cure in done.stderr.decode().splitlines()[-1]
