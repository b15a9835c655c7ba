"""The pprof labels of --label."""

import pytest

from support import recording as perf
from support.app import APP, PID, add_sample, profile_of, running_app, sampled_app, warned
from support.recording import Event

HIT, MISS = 1 << 6, 1 << 7


def labels_of(keys, fields=0, *arguments, order="<", **sample):
    recording = running_app(Event(fields=perf.USUAL_FIELDS | fields), order=order)
    recording.comm(PID, "worker", tid=8)
    recording.cgroup(33, "/system.slice/app")
    recording.sample(PID, APP, tid=8, **sample)
    only, = profile_of(recording, "--label", keys, *arguments).samples
    return only.labels


@pytest.mark.parametrize("key, field, sample, value", [
    ("pid", 0, {}, PID), ("tid", 0, {}, 8), ("comm", 0, {}, "app"), ("thread_comm", 0, {}, "worker"),
    ("timestamp_ns", 0, {"time": 2**40 + 1}, 2**40 + 1),
    ("cpu", perf.CPU, {"cpu": 3}, 3), ("cpu", perf.CPU, {"cpu": 0}, 0),
    ("cgroup", perf.CGROUP, {"cgroup": 33}, "/system.slice/app"),
    ("code_page_size", perf.CODE_PAGE_SIZE, {"code_page_size": 4096}, 4096),
    ("data_page_size", perf.DATA_PAGE_SIZE, {"data_page_size": 2**21}, 2**21),
    ("total_latency", perf.WEIGHT, {"weight": 2**33}, 2**33),
    ("execution_mode", 0, {"mode": perf.KERNEL}, "Host Kernel"), ("execution_mode", 0, {}, "Host User"),
    ("execution_mode", 0, {"mode": perf.GUEST_KERNEL}, "Guest Kernel"),
    ("execution_mode", 0, {"mode": perf.GUEST_USER}, "Guest User"),
    ("execution_mode", 0, {"mode": perf.HYPERVISOR}, "Hypervisor"),
])
def test_label(key, field, sample, value):
    assert labels_of(key, field, **sample) == {key: value}


def test_thread_type():
    assert labels_of("thread_type", 0, "--thread-type", "7=main", "--thread-type", "8=io") == {"thread_type": "io"}


@pytest.mark.parametrize("order", "<>")
def test_latencies_of_a_weight_struct(order):
    assert labels_of("cache_latency,total_latency", perf.WEIGHT_STRUCT, order=order, weight=9 << 48 | 70 << 32 | 5) == {
        "cache_latency": 5, "total_latency": 70}


@pytest.mark.parametrize("bit, level", [
    (8, "L1"), (9, "LFB"), (10, "L2"), (11, "Local L3"), (12, "Local DRAM"), (13, "Remote DRAM"), (14, "Remote DRAM"),
    (15, "Near L3"), (16, "Far L3"), (17, "IO Memory"), (18, "Uncached Memory"), (19, "Unknown Level"),
])
def test_level_of_a_hit(bit, level):
    assert labels_of("data_src", perf.DATA_SRC, data_source=HIT | 1 << bit)["data_src"] == level


@pytest.mark.parametrize("bit, status", [(19, "Unknown Status"), (20, "None"), (21, "Hit"), (22, "Miss"), (23, "HitM")])
def test_miss_has_a_snoop_status_but_no_level(bit, status):
    assert labels_of("data_src", perf.DATA_SRC, data_source=MISS | 1 << 8 | 1 << bit) == {"snoop_status": status}


def test_samples_merge_only_if_their_labels_are_equal():
    recording = running_app()
    for tid in 7, 8, 8:
        add_sample(recording, tid=tid)
    assert [sample.values[0] for sample in profile_of(recording).samples] == [3]
    assert {s.labels["tid"]: s.values[0] for s in profile_of(recording, "--label", "tid").samples} == {7: 1, 8: 2}


def test_label_that_was_not_recorded_is_left_out_with_advice():
    profile = profile_of(sampled_app(), "--label", "cpu,pid")
    assert profile.samples[0].labels == {"pid": PID} and warned(profile, "cpu", "--sample-cpu")
