"""Threads and their names through fork, exec, exit and the reuse of ids."""

from support.app import APP, PID, STACK, add_sample, launch, running_app, sampled_app, stacks
from support.recording import KERNEL_START, Recording

SECOND = 10**9
FRAMES = "app+0x100;app+0x10"


def test_thread_inherits_its_creators_name_until_it_takes_its_own():
    recording = running_app()
    recording.fork(PID, PID, tid=8)
    add_sample(recording, tid=8)
    recording.comm(PID, "worker", tid=8)
    recording.fork(PID, PID, tid=9, parent_tid=8)
    for tid in 7, 8, 9:
        add_sample(recording, tid=tid)
    assert stacks(recording) == {STACK: 2, f"worker;{FRAMES}": 2}


def test_renaming_keeps_the_mappings():
    recording = sampled_app()
    recording.comm(PID, "renamed")
    assert stacks(add_sample(recording)) == {STACK: 1, f"renamed;{FRAMES}": 1}


def test_threads_that_no_record_names():
    recording = Recording()
    recording.sample(0, APP)
    recording.sample(41, APP, tid=42)
    assert stacks(recording) == {"swapper;[unknown]": 1, ":42;[unknown]": 1}


def test_fork_copies_the_mappings_and_then_each_goes_its_own_way():
    recording = running_app()
    recording.fork(8, PID)
    recording.mmap(PID, APP, 0x100, "/opt/parents")
    recording.mmap(8, APP + 0x100, 0x100, "/opt/childs")
    add_sample(add_sample(recording), 8)
    assert stacks(recording) == {"app;app+0x100;parents+0x10": 1, "app;childs+0x0;app+0x10": 1}


def test_fork_that_perf_made_up_copies_nothing():
    recording = running_app()
    recording.fork(8, PID, misc=1 << 13)
    assert stacks(add_sample(recording, 8)) == {"app;[unknown];[unknown]": 1}


def test_exec_drops_the_old_mappings():
    recording = sampled_app()
    launch(recording, PID, "next", start=0x50000)
    recording.sample(PID, 0x50010, APP + 0x101)
    assert stacks(recording) == {STACK: 1, "next;[unknown];next+0x10": 1}


def test_sample_during_an_exec_was_called_from_the_old_program():
    recording = running_app()
    recording.kernel()
    recording.comm(PID, "next", exec=True)
    recording.sample(PID, KERNEL_START, APP + 0x10)
    assert stacks(recording) == {"next;app+0x10;[kernel.kallsyms]+0x0": 1}


def test_process_is_still_sampled_just_after_its_exit():
    recording = running_app()
    recording.exit(PID)
    assert stacks(add_sample(recording)) == {STACK: 1}


def test_process_lives_until_its_last_thread_exits():
    recording = running_app()
    recording.fork(PID, PID, tid=8)
    recording.exit(PID)
    add_sample(recording, tid=8, time=60 * SECOND)
    recording.exit(PID, 8, time=61 * SECOND)
    add_sample(recording, tid=8, time=120 * SECOND)
    assert stacks(recording) == {STACK: 1, ":8;[unknown];[unknown]": 1}


def test_reused_pid_keeps_nothing_of_its_last_owner():
    recording = sampled_app()
    launch(recording, 2, "shell", start=APP + 0x100)
    recording.exit(PID)
    recording.fork(PID, 2)
    assert stacks(add_sample(recording)) == {STACK: 1, "shell;shell+0x0;[unknown]": 1}


def test_id_of_a_thread_may_return_as_a_process():
    recording = running_app()
    recording.comm(PID, "worker", tid=8)
    add_sample(recording, tid=8)
    recording.exit(PID, 8)
    recording.fork(8, PID)
    assert stacks(add_sample(recording, 8)) == {f"worker;{FRAMES}": 1, STACK: 1}


def test_time_decides_and_not_the_order_in_the_file():
    recording = sampled_app()
    launch(recording, PID, "next")
    add_sample(recording).records.reverse()
    assert stacks(recording) == {STACK: 1, "next;next+0x100;next+0x10": 1}


def test_attaching_to_a_threaded_process_repeats_its_mappings():
    recording = Recording()
    for tid in 7, 8, 9:
        recording.fork(PID, 1 if tid == PID else PID, tid=tid, time=0, misc=1 << 13)
        recording.comm(PID, "app", tid=tid, time=0)
        recording.mmap(PID, APP, 0x1000, "/opt/app", time=0)
        add_sample(recording, tid=tid)
    assert stacks(recording) == {STACK: 3}
