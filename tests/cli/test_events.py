"""What a sample counts for: its event, its weight, group reads and lost samples."""

import pytest

from support import recording as perf
from support.app import APP, PID, STACK, add_sample, profile_of, running_app, sampled_app, stacks, warned
from support.recording import Event
from support.tools import stackmill

WITH_ID = perf.USUAL_FIELDS | perf.IDENTIFIER


def counters(*names, **options):
    return [Event(name, **{"type": 0, "fields": WITH_ID, **options}) for name in names]


def weighed(**periods):
    """One sample for each event whose period is not 0."""
    recording = running_app(*counters(*periods))
    for event, period in enumerate(periods.values()):
        if period:
            add_sample(recording, event=event, period=period)
    return recording


def weight(recording, *arguments):
    return stacks(recording, *arguments, weight="period")[STACK]


@pytest.mark.parametrize("id_field", [perf.ID, perf.IDENTIFIER, perf.ID | perf.ADDR | perf.STREAM_ID | perf.CPU])
def test_several_events_are_never_summed(id_field):
    recording = running_app(*counters("cycles", "instructions", fields=perf.USUAL_FIELDS | id_field))
    for event, period in (0, 10), (1, 300), (0, 20):
        add_sample(recording, event=event, period=period)
    assert profile_of(recording).totals == [2, 30, 1, 300]
    assert weight(recording) == 30


def test_events_may_differ_in_their_fields_and_have_an_id_for_each_cpu():
    recording = running_app(Event(fields=WITH_ID, ids=(1, 2)), Event("faults", fields=WITH_ID | perf.ADDR, ids=(3, 4)))
    add_sample(recording, id=2, period=5)
    add_sample(recording, event=1, id=4, period=7, address=99)
    assert profile_of(recording).totals == [1, 5, 1, 7]


def test_default_event_is_the_first_with_samples():
    recording = weighed(dummy=0, cycles=5, instructions=7)
    assert weight(recording) == 5
    assert profile_of(recording).default_type == "cycles_event"


def test_event_and_weight_choose_the_value():
    recording = weighed(cycles=5, instructions=7)
    assert weight(recording, "--event", "instructions") == 7
    assert profile_of(recording, "--event", "instructions", "--weight", "samples").default_type == "instructions_sample"


def test_event_needs_no_modifiers():
    assert weight(weighed(**{"cycles:u": 5, "cycles-t": 6, "instructions:ppp": 7}), "--event", "instructions") == 7


@pytest.mark.parametrize("event, problem", [("cyc", "no event"), ("cycles", "several")])
def test_event_that_picks_none_or_several_lists_the_events(event, problem):
    error = stackmill("convert", weighed(**{"cycles:u": 5, "cycles:k": 7}), "--event", event, status=1).stderr
    assert problem in error and "cycles:u, cycles:k" in error


@pytest.mark.parametrize("arguments, expected", [
    ([], 12), (["--event", "cycles"], 12), (["--event", "cycles:P"], 12), (["--event", "cpu_atom/cycles/P"], 5),
])
def test_halves_of_a_hybrid_cpu_show_together(arguments, expected):
    recording = weighed(**{"cpu_atom/cycles/P": 5, "cpu_core/cycles/P": 7, "cpu_core/instructions/": 100})
    assert weight(recording, *arguments) == expected


def test_events_of_one_name_stay_apart():
    profile = profile_of(add_sample(running_app(*counters("cycles", "cycles")), event=1))
    assert len(set(profile.types)) == 4 and profile.totals == [0, 0, 1, 1000]


@pytest.mark.parametrize("kind, config, flags, name", [
    (0, 1, set(), "instructions"), (1, 2, {"exclude_kernel"}, "page-faults:u"), (4, 0x1a8, set(), "r1a8"),
    (3, 0x10002, {"exclude_user"}, "LLC-load-misses:k"),
])
def test_event_without_a_recorded_name_is_named_as_perf_would(kind, config, flags, name):
    assert profile_of(sampled_app(Event(None, kind, config, flags=flags))).default_type == f"{name}_event"


@pytest.mark.parametrize("flags, expected", [(set(), 250), ({"freq"}, 1)], ids=["fixed-period", "frequency"])
def test_weight_of_a_sample_without_a_period(flags, expected):
    assert weight(sampled_app(*counters("cycles", fields=WITH_ID & ~perf.PERIOD, period=250, flags=flags))) == expected


def test_samples_of_an_unknown_event_are_counted_in_a_warning():
    recording = weighed(cycles=5, instructions=7)
    for _ in range(3):
        add_sample(recording, id=999)
    profile = profile_of(recording)
    assert profile.totals == [1, 5, 1, 7] and warned(profile, " 3 ", "unknown event id")


def group(extra=0, **options):
    return running_app(*counters("leader", "member", fields=WITH_ID | perf.READ,
                                 read_fields=perf.READ_GROUP | perf.READ_ID | extra, **options))


def read(recording, leader, member, offset=0x10, **options):
    recording.sample(PID, APP + offset, readings=[(100, leader), (101, member)], **options)


@pytest.mark.parametrize("extra", [0, perf.READ_ENABLED | perf.READ_RUNNING, perf.READ_LOST])
def test_group_read_gives_each_member_its_delta(extra):
    recording = group(extra)
    for offset, values in enumerate([(10, 100), (25, 100), (45, 170)]):
        read(recording, *values, offset)
    assert {sample.frames[0].offset: sample.values for sample in profile_of(recording).samples} == {
        0: [1, 10, 1, 100], 1: [1, 15, 0, 0], 2: [1, 20, 1, 70]}


def test_filtered_sample_still_ends_a_delta():
    recording = group()
    read(recording, 10, 100, tid=8)
    read(recording, 15, 130, tid=9)
    assert profile_of(recording, "--tid", "9").totals == [1, 5, 1, 30]


def test_inherited_counters_count_for_each_thread():
    recording = group(flags={"sample_id_all", "inherit"})
    for tid, value in (8, 10), (9, 50), (8, 60):
        read(recording, value, value, tid=tid)
    assert profile_of(recording).totals == [3, 110, 3, 110]


@pytest.mark.parametrize("version, lost, lost_samples, expected", [
    ("6.1.0", 5, 5, 5), ("6.12", 5, 8, 8), ("6.1.0", 5, 0, 5), (None, 5, 5, 5), ("5.15.3", 5, 3, 8), ("4.4", 0, 3, 3),
])
def test_lost_samples_count_once(version, lost, lost_samples, expected):
    recording = sampled_app()
    if version:
        recording.describe(perf.VERSION, version)
    recording.lost(lost, pid=PID)
    recording.lost_samples(lost_samples, pid=PID)
    result = stacks(recording)
    assert result == {STACK: 1, "app;[lost]": expected} and f"1 sample, {expected} lost" in result.stderr


def test_lost_samples_belong_to_their_event():
    recording = weighed(cycles=5, instructions=7)
    recording.lost(3, event=1, pid=PID)
    assert profile_of(recording).totals == [1, 5, 4, 7 + 3 * 1000]


def test_samples_that_a_filter_dropped_on_purpose_are_not_lost():
    recording = sampled_app()
    recording.add_with_id(13, recording.words(9), misc=1 << 15, pid=PID)
    assert stacks(recording) == {STACK: 1}
