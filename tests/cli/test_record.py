"""What `stackmill record` sees of real programs. They spend a set CPU time, so a busy machine changes little."""

import math
import os
import re
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

from support.live import build_work, count, record, recording, result, running, without_perf
from support.tools import STACKMILL, folded, parse_folded, perf_record, stackmill, tool, unavailable

CLOCK = ["-e", "cpu-clock"]
SHELL = ["/bin/sh", "-c"]


def test_default_is_a_flame_graph():
    done = stackmill("record", build_work(), "plain", "50", env=without_perf())
    assert Path("flame.html").read_text().lower().startswith("<!doctype html>")
    assert re.search(r"wrote flame.html: [1-9]\d+ samples, 0 lost", done.stderr)


def test_stacks_are_whole_without_frame_pointers():
    stacks = record(build_work(), "deep", "100")
    whole = count(stacks, "work;_start;", ";main;" + "descend;" * 40 + "work;")
    assert whole == count(stacks, ";spin") > 30


def test_frame_pointers_go_on_where_the_copy_ends():
    stacks = record("--call-graph", "dwarf,2048", build_work("work", "-fno-omit-frame-pointer"), "deep", "100")
    assert count(stacks, ";main;" + "descend;" * 40 + "work;") > 0.9 * count(stacks, ";spin") > 30


def test_copy_that_is_too_small_is_marked():
    stacks = record("--call-graph", "dwarf,2048", build_work(), "deep", "100")
    assert count(stacks, "[truncated];descend", ";spin") == count(stacks, ";spin") > 30
    assert "dwarf,65528" in stacks.stderr and "perf record" not in stacks.stderr


def test_frame_pointers_alone():
    stacks = record("--call-graph", "fp", build_work("work", "-fno-omit-frame-pointer"), "plain", "100")
    assert count(stacks, ";main;work;heavy;spin") > 30


def test_shares_agree_with_perf():
    work = build_work()
    ours = record(*CLOCK, work, "plain", "400")
    theirs = folded(perf_record("--no-buildid", "-F", "999", "--call-graph", "dwarf", "--", work, "plain", "400"),
                    "--symbols", "functions")
    shares = [count(stacks, ";main;work;heavy;spin") / count(stacks, ";spin") for stacks in (ours, theirs)]
    assert abs(shares[0] - shares[1]) < 4 * math.sqrt(2 * 0.75 * 0.25 / 400)
    assert count(ours, ";spin") == pytest.approx(count(theirs, ";spin"), rel=0.3)


def test_threads_forks_and_execs_are_followed():
    shutil.copy(build_work(), "other")
    stacks = record("./work", "family", "60")
    for thread in "thread;", "forked;_start;", "other;_start;":
        assert count(stacks, thread, ";work;heavy;spin") > 15


def test_frequency():
    assert count(record(*CLOCK, "-F", "100", build_work(), "plain", "200"), ";spin") == pytest.approx(20, abs=10)


def test_several_events():
    stackmill("record", "-e", "faults,task-clock:u", "-o", "out.pb", build_work(), "plain", "50", env=without_perf())
    assert count(folded("out.pb", "--event", "page-faults"), "_dl_") > 0
    in_user_code = folded("out.pb", "--event", "task-clock:u")
    assert count(in_user_code, ";spin") > 15 and not count(in_user_code, "do_syscall")


def test_off_cpu_time_of_a_sleeping_program():
    stacks = record("--off-cpu", "--weight", "period", build_work(), "nap", "200")
    assert count(stacks, ";main;nap;") >= 199e6 and not count(stacks, ";spin")


def read_folder(folder):
    return [folded(path) if path.suffix == ".data" else parse_folded(path.read_bytes())
            for path in sorted(Path(folder).iterdir())]


def test_wait_is_shared_among_intervals_and_ends_with_the_recording():
    stackmill("record", "--off-cpu", "--every", "0.3", "--duration", "1.2", "--to", "folded", "--symbols", "functions",
              build_work(), "nap", "60000", env=without_perf())
    waits = [count(stacks, ";main;nap;") for stacks in read_folder("profiles")]
    assert len(waits) == 4 and waits[2] == 300_000_000 and waits[3] > 290_000_000


@pytest.mark.parametrize("kind", ["folded", "perf"])
def test_each_interval_has_its_names(kind):
    shutil.copy(build_work(), "other")
    stackmill("record", "-e", "cpu-clock:u", "--every", "0.2" if kind == "perf" else "0.1", "--to", kind,
              "--symbols", "functions", "-o", "out.d", "--weight", "samples", "./work", "family", "100",
              env=without_perf())
    profiles = read_folder("out.d")
    total = sum(profiles, Counter())
    assert sum(count(stacks, ";spin") > 0 for stacks in profiles) >= 2
    assert count(total, "[unknown]") + count(total, "[truncated]") < 10
    for thread in "thread;", "forked;", "other;":
        assert count(total, thread, ";work;", ";spin") == pytest.approx(100, rel=0.4)


def test_recording_opens_in_perf_and_has_no_stack_copies():
    stackmill("record", "-e", "cpu-clock,page-faults", "-o", "out.data", build_work(), "deep", "100",
              env=without_perf())
    stacks = folded("out.data")
    assert count(stacks, ";main;descend;", ";heavy;spin") > 30
    assert os.path.getsize("out.data") < 2000 * sum(stacks.values())
    assert re.search(r"main;(descend;)+work;heavy;spin",
                     tool("perf", "report", "-i", "out.data", "--stdio", "--no-children", "-g", "folded,0,caller"))


@pytest.mark.parametrize("ids", ["-Wl,--build-id", "-Wl,--build-id=none"])
@pytest.mark.parametrize("replace", ["/bin/rm app; /bin/cp", "/bin/cp"], ids=["rebuilt", "overwritten"])
def test_binary_that_is_replaced_and_deleted_keeps_its_names(replace, ids):
    build_work("app", "-DLEAF=first", ids)
    build_work("next", "-DLEAF=second", "-O1", ids)
    stacks = record(*CLOCK, *SHELL, f"./app plain 120; {replace} next app; ./app plain 40; /bin/rm app next")
    assert count(stacks, ";main;work;", ";first") == pytest.approx(120, rel=0.4)
    assert count(stacks, ";main;work;", ";second") == pytest.approx(40, rel=0.5)


def test_binary_in_a_container_that_has_gone():
    if os.geteuid():
        unavailable("only root can make a container")
    os.mkdir("inside")
    script = f"/bin/mount -t tmpfs none inside && /bin/mv {build_work()} inside && inside/work plain 100"
    stacks = record(shutil.which("unshare"), "--mount", "--pid", "--fork", *SHELL, script)
    assert count(stacks, ";main;work;heavy;spin") > 30 and not os.listdir("inside")


def test_attaching_to_a_deleted_program_ends_with_it():
    with running(build_work(), "wait", "100") as program:
        program.stdout.readline()
        os.unlink("work")
        with recording("-p", program.pid) as recorder:
            assert "recording" in recorder.stderr.readline()
            program.stdin.close()
            assert recorder.wait(60) == 0
    assert count(result(), "work;_start;", ";main;work;heavy;spin") > 30


def test_threads_that_start_while_attaching_count_once():
    """strace draws the attaching out, so that many threads both inherit events and are given their own."""
    slowly = [shutil.which("strace") or unavailable("strace is not installed"), "-o", os.devnull,
              "-E", "LSAN_OPTIONS=detect_leaks=0", "-e", "inject=perf_event_open:delay_exit=500"]
    with running(build_work(), "crowd", "2") as program:
        program.stdout.readline()
        with running(*slowly, STACKMILL, "record", "-p", program.pid, "-e", "cpu-clock:u", "-F", "4000",
                     "--call-graph", "fp", "-o", "out.data") as recorder:
            assert "recording" in recorder.stderr.readline()
            program.stdin.close()
            assert recorder.wait(60) == 0
    samples = Counter(tool("perf", "script", "-i", "out.data", "-G", "-F", "tid").split())
    del samples[str(program.pid)]
    usual = sorted(samples.values())[len(samples) // 10]
    assert len(samples) == 300 and sum(own >= 1.8 * usual for own in samples.values()) < 30


def test_whole_system_has_what_was_running():
    with running(build_work("busy-for-ever"), "forever", "4") as program:
        program.stdout.readline()
        stacks = record("-a", "--duration", "0.5", "--comm", "busy-for-ever")
    assert count(stacks, "busy-for-ever;_start;", ";main;work;", ";spin") > 3


def test_lost_samples_are_counted():
    with recording(*CLOCK, "-F", "5000", build_work(), "wait", "400") as recorder:
        recorder.stdout.readline()
        child = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().strip()
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.close()
        while Path(f"/proc/{child}/stat").read_text().split()[2] != "Z":
            time.sleep(0.05)
        recorder.send_signal(signal.SIGCONT)
        assert recorder.wait(60) == 0
        lost = int(re.search(r"(\d+) lost", recorder.stderr.read())[1])
    stacks = result()
    assert count(stacks, "[lost]") == lost > 500 and sum(stacks.values()) == pytest.approx(2000, rel=0.4)
