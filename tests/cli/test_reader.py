"""The forms in which a recording can come."""

import gzip
import subprocess
from pathlib import Path

import pytest

from support import recording as perf
from support.app import APP, PID, STACK, add_sample, busy_app, profile_of, running_app, sampled_app, stacks, warned
from support.recording import Event, Recording
from support.tools import folded, stackmill

both_orders = pytest.mark.parametrize("order", "<>", ids=["little-endian", "big-endian"])
both_modes = pytest.mark.parametrize("mode", [Recording.as_file, Recording.as_pipe], ids=["file", "pipe"])


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def in_halves(pack):
    return lambda data: pack(data[:len(data) // 2]) + pack(data[len(data) // 2:])


WRAPPERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "gzip-members": in_halves(gzip.compress),
    "gzip-padded": lambda data: gzip.compress(data) + bytes(512),
    "zstd": zstd,
    "zstd-frames": in_halves(zstd),
}


def small_recording(**options):
    recording = Recording(**options)
    recording.comm(7, "app", exec=True)
    recording.mmap(7, 0x10000, 0x1000, "/opt/app", 0x2000)
    recording.sample(7, 0x10010, 0x10101)
    return recording


def output_of(*arguments, **options):
    done = stackmill("convert", *arguments, "--symbols", "none", "-o", "-", **options)
    assert not done.warnings
    return done.stdout


@pytest.fixture(scope="module")
def large():
    """Longer than any buffer on the way in."""
    return busy_app(10_000)


@both_orders
@both_modes
def test_modes_and_byte_orders(mode, order):
    assert folded(mode(small_recording(order=order))) == {"app;app+0x2100;app+0x2010": 1}


@both_modes
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_compressed_or_piped_recording_gives_the_same_bytes(large, mode, wrapper):
    expected, data = output_of(large), WRAPPERS[wrapper](mode(large))
    assert output_of(data) == expected
    assert output_of("-", input=data) == expected


def test_standard_input_may_be_a_file():
    Path("saved").write_bytes(sampled_app().as_file())
    with open("saved", "rb") as file:
        assert stacks("-", stdin=file) == {STACK: 1}


@both_orders
@both_modes
@pytest.mark.parametrize("kind", [81, 83], ids=["COMPRESSED", "COMPRESSED2"])
@pytest.mark.parametrize("piece", [13, 60_000])
def test_compressed_records_give_the_same_bytes(mode, order, kind, piece):
    recording = busy_app(4000, order=order)
    expected = output_of(recording)
    recording.compress(kind, piece)
    assert output_of(mode(recording)) == expected


def threads_folder(compressed=False):
    """The samples come first, and the file after them has the mapping that they need."""
    recording, folder = running_app(), Path("perf.data")
    start, recording.records = recording.records, []
    for _ in range(3):
        add_sample(recording, time=recording.tick(None) + 10**9)
        recording.finished_round()
    folder.mkdir()
    for number, records in enumerate([recording.records, [], start[1:]]):
        recording.records = records
        if compressed and records:
            recording.compress()
        (folder / f"data.{number}").write_bytes(b"".join(recording.records))
    recording.records, recording.features[24] = start[:1], recording.words(1)
    (folder / "data").write_bytes(recording.as_file())
    return folder


@pytest.mark.parametrize("compressed", [False, True])
def test_threads_folder(compressed):
    result = stacks(threads_folder(compressed))
    assert result == {STACK: 3} and not result.warnings


def test_header_of_a_threads_folder_alone_is_warned_of():
    assert warned(stacks(threads_folder() / "data"), "--threads", "folder")


@both_orders
def test_feature_map_of_a_32_bit_machine(order):
    recording = sampled_app(Event("named-by-a-feature"), order=order)
    assert profile_of(recording.as_file(long_bits=32)).default_type == "named-by-a-feature_event"


@both_modes
@pytest.mark.parametrize("size", [64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 256])
def test_attribute_sizes(mode, size):
    events = (Event(name, fields=perf.USUAL_FIELDS | perf.ID) for name in "ab")
    recording = add_sample(running_app(*events, attr_size=size), event=1, period=5)
    assert profile_of(mode(recording)).totals == [0, 0, 1, 5]


OPTIONAL_FIELDS = """ADDR READ ID CPU STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER WEIGHT DATA_SRC IDENTIFIER
    TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE WEIGHT_STRUCT""".split()


@both_orders
@pytest.mark.parametrize("names", [[name] for name in OPTIONAL_FIELDS] + [OPTIONAL_FIELDS[:-1]],
                         ids=OPTIONAL_FIELDS + ["all"])
def test_no_sample_field_shifts_the_others(names, order):
    fields = perf.USUAL_FIELDS | perf.CODE_PAGE_SIZE | sum(getattr(perf, name) for name in names)
    event = Event(fields=fields, read_fields=perf.READ_ENABLED | perf.READ_ID | perf.READ_LOST, user_regs=0b11,
                  intr_regs=0b10101, branch_type=perf.BRANCH_ANY | perf.BRANCH_HW_INDEX | perf.BRANCH_COUNTERS)
    recording = add_sample(running_app(event, order=order), period=42, readings=[(100, 42)], regs=[1, 2],
                           stack=b"x" * 16, branches=[(APP, APP + 1)] * 2, code_page_size=4096)
    sample, = profile_of(recording, "--label", "tid,code_page_size").samples
    assert [frame.offset for frame in sample.frames] == [0x10, 0x100]
    assert (sample.values, sample.labels) == ([1, 42], {"tid": PID, "code_page_size": 4096})


def test_recording_without_times_keeps_file_order():
    recording = sampled_app(Event(fields=perf.IP | perf.TID | perf.CALLCHAIN, flags=set()))
    recording.mmap(PID, APP, 0x1000, "/opt/new", old=True)
    assert stacks(add_sample(recording)) == {STACK: 1, "app;new+0x100;new+0x10": 1}


@both_modes
def test_unknown_records_and_features_are_stepped_over(mode):
    recording = running_app()
    for kind in 18, 20, 21, 63, 82, 84, 200, 70_000:
        recording.add(kind, b"\xff" * 40)
    recording.features.update({9: b"\xff" * 8, 200: b"\xff" * 24})
    result = stacks(mode(add_sample(recording)))
    assert result == {STACK: 1} and not result.warnings


@both_modes
@pytest.mark.parametrize("copies", [1, 10_000], ids=["small", "larger-than-a-buffer"])
@pytest.mark.parametrize("kind", [66, 71], ids=["TRACING_DATA", "AUXTRACE"])
def test_payload_behind_a_record_is_not_read_as_records(mode, kind, copies):
    recording = sampled_app()
    payload = recording.records[-1] * copies
    recording.add(kind, recording.words(len(payload), 0, 0, 0, 0) if kind == 71 else recording.words(len(payload)))
    recording.records.append(payload)
    result = stacks("-", input=mode(add_sample(recording)))
    assert result == {STACK: 2}
    assert bool(warned(result, "hardware trace", len(payload))) == (kind == 71)


@pytest.mark.parametrize("labels", [[], ["--label", "timestamp_ns"]], ids=["summing", "ordered"])
def test_record_may_come_a_round_after_its_time(labels):
    second, recording = 10**9, running_app()
    for time in 2, 4:
        add_sample(recording, time=time * second)
    recording.finished_round()
    recording.mmap(PID, APP, 0x1000, "/opt/new", time=3 * second)
    recording.finished_round()
    assert stacks(recording, *labels) == {STACK: 1, "app;new+0x100;new+0x10": 1}


@both_modes
@both_orders
@pytest.mark.parametrize("cut", [0, 3000], ids=["whole", "cut"])
def test_large_samples_among_other_records(mode, order, cut):
    recording, second = running_app(Event(fields=perf.USUAL_FIELDS | perf.RAW), order=order), 10**9
    for number in range(400):
        records, recording.records = recording.records, []
        recording.sample(PID, APP + number, time=(2 * number + 3) * second, raw=bytes(4 + number * 7919 % 8000 * 8))
        recording.mmap(PID, APP, 0x1000, f"/opt/{number}", time=(2 * number + 2) * second)
        if number % 50 == 9:
            recording.compress()
        recording.records[:0] = records
    recording.sample(PID, APP, time=1000 * second, raw=bytes(50_004))
    data = mode(recording)
    data = data[:data.index(recording.records[-1]) + cut] if cut else data
    expected = {f"app;{number}+{number:#x}": 1 for number in range(400)} | ({} if cut else {"app;399+0x0": 1})
    for result in stacks(data), stacks("-", input=data):
        assert result == expected and bool(warned(result, "cut short")) == bool(cut)
