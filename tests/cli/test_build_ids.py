"""The places where a recording keeps build ids, and which one a mapping gets."""

import pytest

from support import recording as perf
from support.app import APP, PID, add_sample, profile_of, running_app, sampled_app, warned
from support.recording import Recording

ONE, TWO = "1a" * 20, "2b" * 20


def build_ids(profile):
    return {frame.mapping.build_id for frame in profile.locations if frame.mapping}


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("mode", [Recording.as_file, Recording.as_pipe], ids=["table", "late-in-a-pipe"])
def test_listed_by_path(mode, order):
    recording = sampled_app(order=order)
    recording.list_build_id("/opt/other", TWO)
    recording.list_build_id("/opt/app", ONE)
    assert build_ids(profile_of(mode(recording))) == {ONE}


def test_listed_long_after_its_mapping_was_used():
    recording = running_app()
    for second in range(2, 8):
        add_sample(recording, time=second * 10**9)
        recording.records += recording.records[-1:] * 60_000
        recording.finished_round()
    recording.list_build_id("/opt/app", ONE)
    assert build_ids(profile_of(recording.as_pipe())) == {ONE}


@pytest.mark.parametrize("sized, expected", [(True, "ab" * 12 + "00" * 4), (False, "ab" * 12)])
def test_trailing_zeros_are_padding_unless_a_size_is_stated(sized, expected):
    recording = sampled_app()
    recording.list_build_id("/opt/app", "ab" * 12 + "00" * 4, sized=sized)
    assert build_ids(profile_of(recording)) == {expected}


@pytest.mark.parametrize("own", [ONE, "3c" * 8])
def test_id_in_a_mapping_beats_the_table(own):
    recording = Recording()
    recording.mmap(PID, APP, 0x1000, "/opt/app", build_id=own)
    recording.list_build_id("/opt/app", TWO)
    assert build_ids(profile_of(add_sample(recording))) == {own}


def test_one_path_may_hold_two_builds():
    recording = Recording()
    for pid, build_id in (1, ONE), (2, TWO):
        recording.mmap(pid, APP, 0x1000, "/opt/app", build_id=build_id)
        add_sample(recording, pid)
    assert build_ids(profile_of(recording)) == {ONE, TWO}


@pytest.mark.parametrize("path", ["[kernel.kallsyms]", "/boot/vmlinux"])
def test_kernel(path):
    recording = Recording()
    recording.kernel()
    recording.sample(0, perf.KERNEL_START + 8)
    recording.list_build_id("/lib/modules/ext4.ko", TWO, perf.KERNEL)
    recording.list_build_id(path, ONE, perf.KERNEL)
    assert build_ids(profile_of(recording)) == {ONE}


@pytest.mark.parametrize("size", [0, 12, 60_000])
def test_damaged_table_keeps_its_good_entries_and_the_samples(size):
    recording = sampled_app()
    recording.list_build_id("/opt/app", ONE)
    recording.build_ids.append(recording.pack("IHH", 67, 0, size) + bytes(40))
    profile = profile_of(recording)
    assert profile.totals == [1, 1000] and build_ids(profile) == {ONE}
    assert warned(profile, "build ids", "damaged")
