"""From a sample's call chain and branches to its frames."""

import pytest

from support import recording as perf
from support.app import APP, PID, STACK, add_sample, running_app, stacks
from support.recording import IN_KERNEL, IN_USER, IN_USER_DEFERRED, KERNEL_START, Event

SYSCALL = KERNEL_START + 0x50
IN_SYSCALL = "[kernel.kallsyms]+0x50"


def app_and_kernel(**event):
    recording = running_app(Event(**event))
    recording.kernel()
    return recording


def stack_of(*addresses, event={}, **options):
    recording = app_and_kernel(**event)
    recording.sample(PID, *addresses, **options)
    stack, = stacks(recording)
    return stack.split(";")[1:]


def test_callers_point_into_their_calls_but_interrupted_addresses_stay():
    assert stack_of(SYSCALL, KERNEL_START + 0x201, APP + 0x10, APP + 0x101) == [
        "app+0x100", "app+0x10", "[kernel.kallsyms]+0x200", IN_SYSCALL]


def test_precise_address_replaces_the_head_of_the_chain():
    assert stack_of(APP + 0x10, chain=[IN_USER, APP + 0x14, APP + 0x101]) == ["app+0x100", "app+0x10"]


def test_user_only_chain_keeps_its_head_under_a_kernel_address():
    event = {"flags": {"sample_id_all", "exclude_callchain_kernel"}}
    assert stack_of(SYSCALL, chain=[IN_USER, APP + 0x10], event=event) == ["app+0x10", IN_SYSCALL]


def test_empty_chain_leaves_the_address():
    assert stack_of(APP + 0x10, chain=[]) == ["app+0x10"]


def test_unmapped_frame_keeps_its_place():
    assert stack_of(APP + 0x10, 0x999, APP + 0x101) == ["app+0x100", "[unknown]", "app+0x10"]


def test_user_frame_is_never_looked_up_in_the_kernel():
    assert stack_of(APP + 0x10, chain=[IN_USER, APP + 0x10, SYSCALL]) == ["[unknown]", "app+0x10"]


@pytest.mark.parametrize("mode", [perf.GUEST_KERNEL, perf.GUEST_USER, perf.HYPERVISOR])
def test_guest_addresses_are_not_the_hosts(mode):
    assert stack_of(SYSCALL, mode=mode, chain=[perf.IN_GUEST_KERNEL, SYSCALL, SYSCALL + 9]) == ["[unknown]"] * 2


@pytest.mark.parametrize("limit, depth, marked", [(0, 126, False), (0, 127, True), (8, 7, False), (8, 8, True)])
def test_chain_that_reaches_the_kernels_limit_is_marked(limit, depth, marked):
    frames = stack_of(*[APP + 1] * depth, event={"max_stack": limit})
    assert (frames[0] == "[truncated]") == marked and len(frames) == depth + marked


@pytest.mark.parametrize("branch_type, callers", [
    (perf.BRANCH_CALL_STACK, ["app+0x400", "app+0x300"]),
    (perf.BRANCH_CALL_STACK | perf.BRANCH_HW_INDEX, ["app+0x400", "app+0x300"]),
    (perf.BRANCH_ANY, ["app+0x100"]),
], ids=["call-stack", "call-stack-with-index", "history"])
def test_branches_are_callers_only_in_call_stack_mode(branch_type, callers):
    event = {"fields": perf.USUAL_FIELDS | perf.BRANCH_STACK, "branch_type": branch_type}
    branches = [(APP + 0x300, APP), (APP + 0x400, APP + 0x2f0), (0, 0)]
    assert stack_of(APP + 0x10, APP + 0x101, event=event, branches=branches) == [*callers, "app+0x10"]
    assert stack_of(SYSCALL, APP + 0x10, APP + 0x101, event=event, branches=branches) == [
        *callers, "app+0x10", IN_SYSCALL]


def defer(recording, cookie, **options):
    recording.sample(PID, SYSCALL, chain=[IN_KERNEL, SYSCALL, IN_USER_DEFERRED, cookie], **options)


@pytest.mark.parametrize("chain_first_in_file", [False, True])
def test_deferred_chain_joins_every_sample_with_its_cookie(chain_first_in_file):
    recording = app_and_kernel()
    defer(recording, 5)
    defer(recording, 5)
    recording.deferred_chain(PID, 5, [APP + 0x10, APP + 0x101])
    if chain_first_in_file:
        recording.records.insert(-2, recording.records.pop())
    assert stacks(recording) == {f"{STACK};{IN_SYSCALL}": 2}


def test_threads_do_not_share_cookies():
    recording = app_and_kernel()
    defer(recording, 5)
    defer(recording, 5, tid=8)
    recording.deferred_chain(PID, 5, [APP + 8], tid=8)
    recording.deferred_chain(PID, 5, [APP + 7])
    assert stacks(recording, "--tid", "8") == {f"app;app+0x8;{IN_SYSCALL}": 1}
    assert stacks(recording, "--tid", "7") == {f"app;app+0x7;{IN_SYSCALL}": 1}


def test_deferred_chain_of_a_user_sample_does_not_repeat_its_address():
    recording = add_sample(app_and_kernel(), chain=[IN_USER_DEFERRED, 5])
    recording.deferred_chain(PID, 5, [APP + 0x10, APP + 0x101])
    assert stacks(recording) == {STACK: 1}


def test_sample_whose_deferred_chain_never_comes_is_kept_and_marked():
    recording = app_and_kernel()
    defer(recording, 5)
    recording.deferred_chain(PID, 6, [APP])
    result = stacks(recording)
    assert result == {f"app;[truncated];{IN_SYSCALL}": 1} and "1 truncated" in result.stderr
