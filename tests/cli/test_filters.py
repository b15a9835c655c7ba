"""The options that choose samples."""

import pytest

from support import recording as perf
from support.app import APP, PID, STACK, launch, running_app, sampled_app, stacks, warned
from support.linked import leaves, link
from support.recording import Event
from support.tools import stackmill

SAMPLES = {  # by the offset of the leaf: pid, tid, CPU, seconds, offset of the caller
    1: (7, 7, 0, 10.0, 0x100),
    2: (7, 8, 1, 10.5, 0x200),
    3: (20, 20, 2, 11.0, 0x100),
    4: (20, 20, 3, 12.0, 0x200),
}


@pytest.fixture(scope="module")
def recording():
    recording = running_app(Event(fields=perf.USUAL_FIELDS | perf.CPU))
    recording.comm(7, "pool worker", tid=8)
    launch(recording, 20, "db")
    for leaf, (pid, tid, cpu, seconds, caller) in SAMPLES.items():
        recording.sample(pid, APP + leaf, APP + caller + 1, tid=tid, cpu=cpu, time=int(seconds * 1e9))
    return recording


@pytest.mark.parametrize("arguments, kept", [
    (["--pid", "7"], {1, 2}), (["--pid", "7", "--pid", "20"], {1, 2, 3, 4}), (["--tid", "8-20"], {2, 3, 4}),
    (["--cpu", "0, 2-3"], {1, 3, 4}), (["--comm", "pool worker,db"], {2, 3, 4}), (["--comm", "app"], {1}),
    (["--time", "10.5,11"], {2, 3}), (["--time", "10.500000001,"], {3, 4}), (["--time", ",10.999999999"], {1, 2}),
    (["--time", "+.5,+1"], {2, 3}), (["--time", "+1,12"], {3, 4}), (["--time", "+0,+0"], {1}),
    (["--focus", "0x100$"], {1, 3}), (["--focus", "0x(1|4)$"], {1, 4}), (["--ignore", "^db"], {1, 2}),
    (["--focus", "0x200", "--ignore", "0x4"], {2}), (["--pid", "20", "--cpu", "1-2"], {3}),
], ids=str)
@pytest.mark.parametrize("driver", [[], ["--label", "timestamp_ns"]], ids=["summing", "ordered"])
def test_filter(recording, arguments, kept, driver):
    assert {int(stack[-1]) for stack in stacks(recording, *arguments, *driver)} == kept


def test_patterns_match_function_names():
    recording = link("void parse(void) {} int main(void) {}").recording("parse", "main")
    assert leaves(recording, "--focus", "^par") == {"parse"}
    assert leaves(recording, "--ignore", "^par") == {"main"}


@pytest.mark.parametrize("arguments", [["--pid", "1"], ["--focus", "absent"]], ids=str)
def test_filter_that_leaves_nothing_says_so_once(recording, arguments):
    result = stacks(recording, *arguments)
    assert not result and len(warned(result, "filter")) == 1


def test_summary_counts_what_was_kept(recording):
    assert " 2 samples" in stacks(recording, "--focus", "0x100").stderr


def test_lost_samples_are_filtered_too():
    recording = sampled_app()
    recording.lost(2, pid=PID)
    recording.lost(5, pid=99)
    assert stacks(recording, "--pid", PID) == {STACK: 1, "app;[lost]": 2}


@pytest.mark.parametrize("arguments, cure", [(["--cpu", "0"], "--sample-cpu"), (["--time", "1,2"], "-T")], ids=str)
def test_filter_on_a_field_that_was_not_recorded(arguments, cure):
    recording = sampled_app(Event(fields=perf.IP | perf.TID))
    assert cure in stackmill("convert", recording, *arguments, status=1).stderr
