"""The protobuf stream of report-sample: writing, checking and converting it."""

import gzip

import pytest
from support.pprof import Message
from support.simpleperf import PID, app, dump, event, message, protobuf_report, sized
from support.tools import folded, pprof, stackmill

HEADER, END = b"SIMPLEPERF\1\0", bytes(4)


def records(stream):
    position = len(HEADER)
    while size := int.from_bytes(stream[position:position + 4], "little"):
        yield Message(stream[position + 4:position + 4 + size])
        position += 4 + size
    assert stream[:len(HEADER)] == HEADER and stream[position:] == END


def busy_app():
    recording = app()
    recording.comm(PID, "worker", tid=8)
    recording.stack("__start_thread", "_ZN3app4drawEi", "memcpy", time=10)
    recording.stack("__start_thread", "app.Main.run", "jit only", tid=8, time=20, period=7)
    recording.stack("__start_thread", "work", tid=8, time=30)
    recording.lost(3)
    return recording


def test_records_come_in_order_and_ids_by_first_use():
    found = list(records(protobuf_report(busy_app())))
    assert [next(iter(record)) for record in found] == [5, 1, 1, 1, 2, 3, 3, 3, 3, 4, 4]
    sample = found[1].all(1)[0]
    assert (sample[1], sample[2], sample[4], sample[5]) == ([10], [PID], [1000], [0])  # a zero is written too
    assert [(frame[1], frame[2], frame[3]) for frame in sample.all(3)] == [
        ([0x210], [0], [0]), ([0x10], [1], [0]), ([0x10], [0], [1])]
    assert dict(found[6].all(3)[0]) == {
        1: [1], 2: [b"/data/app/libapp.so"], 3: [b"app::draw(int)", b"work"], 4: [b"_ZN3app4drawEi", b"work"]}
    assert dict(found[4].all(2)[0]) == {1: [3], 2: [3]}
    assert dict(found[-1].all(4)[0]) == {1: [8], 2: [PID], 3: [b"worker"]}


@pytest.mark.parametrize("raw, address, name", [
    (1, 0x5000 + 128 * 1024, "ERROR_NOT_ENOUGH_STACK"), (1, 0x4fff, "ERROR_MEMORY_INVALID"),
    (2, 0, "ERROR_UNWIND_INFO"), (3, 0, "ERROR_UNKNOWN"), (7, 0, "ERROR_INVALID_ELF"), (99, 0, "ERROR_UNKNOWN")])
def test_an_unwinding_result_belongs_to_the_next_sample_if_that_is_incomplete(raw, address, name):
    recording = app()
    for stack in ["__start_thread", "work"], ["work"]:
        recording.private(32776, recording.words(0, 0, raw, address, 0x1000, 0x5000, 0, 0, 0))
        recording.stack(*stack)
    recording.stack("work")
    assert [sample.get("error_code") for sample in dump(protobuf_report(recording), "sample")] == [None, name, None]


def test_converting_it_gives_the_profile_of_the_recording():
    recording = busy_app()
    stream = protobuf_report(recording)
    expected = folded(recording, weight="period")
    del expected["[unknown];[lost]"], expected["swapper;[lost]"]
    for form in stream, gzip.compress(stream):
        assert folded("-", input=form, weight="period") == {**expected, "[unknown];[lost]": 3}
    assert folded(stream, "--comm", "worker", "--time", "0.000000025,") == {"worker;__start_thread;work": 1}
    profile = pprof(stream, "--label", "pid")
    assert [(frame.mapping.path, frame.offset) for frame in profile.samples[0].frames[:2]] == [
        ("/system/lib64/libc.so", 0x210), ("/data/app/libapp.so", 0x10)]
    assert profile.samples[1].labels == {"pid": PID} and not profile.warnings


def test_off_cpu_time_from_a_stream_whose_samples_are_out_of_order():
    recording = app(event(1, 0), event(2, 90, period=1))
    recording.meta(trace_offcpu="true", event_type_info="cpu-clock,1,0\nsched:sched_switch,2,90")
    recording.stack("memcpy", event=1, period=1, time=1000)
    recording.switch(PID, out=False, time=1300)
    assert folded(protobuf_report(recording), "--event", "offcpu-time", weight="period") == {"app;memcpy": 300}


def sample(file=0, symbol=0, address=0xffffff8000001234):
    return sized(message((1, message((1, 5), (2, 9), (3, message((1, address), (2, file), (3, symbol))), (4, 100)))))


def file(id=0, name="f(int)", path="/lib/x.so"):
    return sized(message((3, message((1, id), (2, path), (3, name)))))


def test_the_form_of_2016_has_no_magic():
    stream = sample() + sample(symbol=-1, address=16) + file() + END
    assert [block.kind for block in dump(stream)] == ["sample 1", "sample 2", "file"]
    assert folded(stream, weight="period") == {":9;f(int)": 100, ":9;x.so+0x10": 100}


def test_files_of_one_path_keep_their_own_names():
    stream = HEADER + sample(0) + sample(1) + file(0, "a", "[JIT app cache]") + file(1, "b", "[JIT app cache]") + END
    assert folded(stream) == {":9;a": 1, ":9;b": 1}


@pytest.mark.parametrize("stream, cause", [
    (b"SIMPLEPERX\1\0" + END, "at byte 0: it does not start with SIMPLEPERF"),
    (b"SIMPLEPERF\2\0" + END, "at byte 10: its version is 2"),
    (HEADER + file(0) + file(2) + END, "record 2 has the file id 2, where 1 comes next"),
    (HEADER + sample() + sample(file=1) + file() + END, "record 2 uses the file id 1"),
    (HEADER + sample(symbol=1) + sample() + file() + END, "at byte 12: record 1 uses the symbol id 1"),
    (HEADER + sample(symbol=-2) + file() + END, "record 1 has the symbol id -2"),
    (HEADER + sized(b"\xff\xff") + END, "record 1 is not a valid message"),
    (HEADER + b"\xff\xff\xff\xff", "record 1 gives its size as"),
    (HEADER + sample() + file(), "record 3 is cut short or missing"),
    (HEADER + sample()[:-1], "record 1 is cut short or missing"),
])
def test_a_dump_checks_the_stream(stream, cause):
    assert cause in stackmill("report-sample", "--dump-protobuf-report", stream, status=1).stderr


def test_a_cut_stream_still_converts():
    stacks = folded(HEADER + sample() + sample() + file()[:-3])
    assert stacks == {":9;[unknown]": 2} and "cut short" in stacks.stderr


def test_a_report_is_not_reported_again():
    assert "--dump-protobuf-report" in stackmill("report-sample", "-i", HEADER + END, status=1).stderr
