"""Holes and stray bytes in each kind of input: what is kept, what is said, and --strict."""

import gzip
import json
import random
import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from support import recording as perf
from support import simpleperf
from support.app import APP, PID, STACK, add_sample, busy_app, running_app, sampled_app, stacks, warned
from support.recording import Event, Recording
from support.tools import STACKMILL, folded, parse_folded, perf_record, stackmill
from support.trace import started, zlib_block

SAMPLES = 400
CLOSING = b"[ perf record: Woken up 1 times to write data ]\n[ perf record: Captured and wrote 0.000 MB - ]\n"


def holed(data, at, size, fill=bytes):
    size = min(size, len(data) - at)
    return data[:at] + fill(size) + data[at + size:]


def made(*arguments):
    return stackmill(*arguments, "-o", "-").stdout


def compressed():
    recording = busy_app(SAMPLES)
    # As perf's stream, it has no checksum, and many blocks.
    stream = subprocess.run(["zstd", "-c", "--no-check", "--target-compressed-block-size=340"], check=True,
                            input=b"".join(recording.records), capture_output=True).stdout
    recording.records = [recording.frame(81, stream[at:at + 500]) for at in range(0, len(stream), 500)]
    return recording


def two_events():
    recording = running_app(*(Event(name, fields=perf.USUAL_FIELDS | perf.ID) for name in ("cpu-clock", "other")))
    for number in range(SAMPLES):
        recording.sample(PID, APP + number, APP + 0x1001, event=number % 2)
    return recording


def android():
    recording = simpleperf.app()
    for _ in range(SAMPLES):
        recording.stack("__libc_init", "work")
    return recording


def trace_periods():
    """Each gives the same ids new meanings."""
    start, writer = started()
    return [start] + [writer.reset() + b"".join(writer.sample([f"f{period}"]) for _ in range(20))
                      for period in range(SAMPLES // 20)]


KINDS = {
    "file": lambda: busy_app(SAMPLES).as_file(),
    "big-endian": lambda: busy_app(SAMPLES, order=">").as_file(),
    "killed": lambda: busy_app(SAMPLES).as_file(unfinished=True),
    "pipe": lambda: busy_app(SAMPLES).as_pipe(),
    "two-events": lambda: two_events().as_file(),
    "z": lambda: compressed().as_file(),
    "z-pipe": lambda: compressed().as_pipe(),
    "simpleperf": lambda: android().as_file(),
    "report": lambda: made("report-sample", "-i", android(), "--protobuf", "--show-callchain"),
    "perf-proto": lambda: made("rewrite", busy_app(SAMPLES), "--to", "perf-proto"),
    "trace": lambda: b"".join(trace_periods()),
    "trace-in-blocks": lambda: b"".join(map(zlib_block, trace_periods())),
    "pprof": lambda: gzip.decompress(made("convert", busy_app(SAMPLES), "--symbols", "none")),
    "folded": lambda: made("convert", busy_app(SAMPLES), "--symbols", "none", "--to", "folded", "--weight", "samples"),
    "gzip": lambda: gzip.compress(busy_app(SAMPLES).as_pipe(), mtime=0),
    "zstd": lambda: subprocess.run(["zstd", "-c"], input=busy_app(SAMPLES).as_file(), capture_output=True).stdout,
}
REFUSED = {"pprof", "gzip", "zstd"}
STORED_AS_IS = KINDS.keys() - REFUSED - {"z", "z-pipe"}


@cache
def whole(kind):
    return KINDS[kind]()


def convert(data):
    done = subprocess.run([STACKMILL, "convert", "-", "--symbols", "none", "--to", "folded", "--weight", "samples",
                           "-j", "1", "-o", "-"], input=data, capture_output=True, timeout=60)
    return done.returncode, parse_folded(done.stdout), done.stderr.decode()


@pytest.mark.parametrize("kind", KINDS)
def test_no_hole_costs_samples_in_silence(kind):
    data, rng = whole(kind), random.Random(1)
    status, expected, messages = convert(data)
    assert status == 0 and expected and "damaged" not in messages
    noticed = 0
    for size, fill in [(64, bytes), (64, rng.randbytes), (512, bytes), (8, bytes)] * 4:
        at = rng.randrange(len(data))
        status, result, messages = convert(holed(data, at, size, fill))
        is_loud = status == 1 or "damaged" in messages
        assert status in (0, 1) and (is_loud or result.total() == expected.total()), (at, size, messages)
        noticed += is_loud
    assert noticed >= 8


@pytest.mark.parametrize("kind", sorted(STORED_AS_IS))
def test_what_follows_a_hole_is_kept_and_no_stack_is_made_up(kind):
    data = whole(kind)
    expected = convert(data)[1]
    for at in range(len(data) // 2, len(data) // 2 + 70, 14):
        status, result, messages = convert(holed(data, at, 100))
        assert status == 0 and not result - expected, at
        assert 0.85 * expected.total() < result.total() < expected.total(), at
        start, skipped = map(int, re.search(r"damaged at byte (\d+).*: (\d+) bytes were skipped", messages).groups())
        assert at - 200 < start < at + 100 and 90 <= skipped < 500, messages


@pytest.mark.parametrize("kind", sorted(REFUSED))
def test_what_cannot_be_told_from_good_data_is_refused(kind):
    status, _, messages = convert(holed(whole(kind), len(whole(kind)) // 2, 64))
    assert status == 1 and "damaged" in messages


@pytest.mark.parametrize("kind", ["z", "z-pipe"])
def test_a_compressed_recording_is_kept_up_to_its_hole(kind):
    data = whole(kind)
    expected, kept = convert(data)[1], set()
    first = data.index(compressed().records[0])
    for at in range(first + 20, first + sum(map(len, compressed().records)) - 64, 97):
        status, result, messages = convert(holed(data, at, 64))
        assert status == 0 and "damaged" in messages and "cut short" not in messages, at
        assert not result - expected, at
        kept.add(result.total())
    assert max(kept) > SAMPLES / 2


def test_a_hole_longer_than_the_window():
    data = busy_app(12_000).as_file()
    result = stacks(holed(data, 100_000, 600_000))
    assert 12_000 - 600_000 / 72 - 2 <= result.total() <= 12_000 - 600_000 / 72


def test_a_cut_layer_cannot_vouch_for_damaged_data():
    data = gzip.compress(holed(whole("pipe"), 5000, 100))
    assert warned(stacks(data), "damaged")
    assert "before the checksum" in stackmill("convert", data[:-100], status=1).stderr


def test_a_lost_event_is_not_replaced_by_another():
    data = two_events().as_pipe()
    assert "describes its events" in stackmill("convert", holed(data, 16 + 144, 16), status=1).stderr


def test_a_trace_does_not_use_ids_from_before_a_lost_reset():
    start, first, second, third, *_ = trace_periods()
    result = folded(start + first + holed(second, 0, len(second) // 2) + third)
    assert result.keys() == {"app;f0", "app;f2"} and result["app;f0"] <= 20 == result["app;f2"]
    assert warned(result, "came after a loss", "the damage does that")


def test_a_damaged_trace_is_not_blamed_on_its_configuration():
    start, first, *_ = trace_periods()
    error = stackmill("convert", start + bytes(len(first)), status=1).stderr.splitlines()[-1]
    assert "the trace is damaged" in error and "data source" not in error


@pytest.mark.parametrize("order", "<>")
def test_text_between_the_records_of_a_pipe_costs_nothing(order):
    recording = add_sample(sampled_app(order=order))
    for index, text in (4, CLOSING), (3, b"ok\n"), (1, "caf\u00e9\r\n".encode()):
        recording.records.insert(index, text)
    result = stacks(recording.as_pipe())
    assert result == {STACK: 2} and warned(result, "text among the records", f": {len(CLOSING) + 10} bytes")


def test_text_before_a_pipe():
    result = stacks(b"WARNING: Kernel address maps are restricted\n" + sampled_app().as_pipe())
    assert result == {STACK: 1} and warned(result, "at byte 0", "text")


def test_text_inside_a_record_costs_that_record():
    recording = busy_app(5)
    recording.records[4] = recording.records[4][:-8] + CLOSING + recording.records[4][-8:]
    result = stacks(recording.as_pipe())
    assert result.total() == 4 and not result - stacks(busy_app(5))


def test_perf_s_own_closing_message():
    perf_record("--", "true")  # skips where perf cannot record
    with open("app.data", "wb") as output:
        subprocess.run(["perf", "record", "--no-bpf-event", "-g", "-e", "cpu-clock", "-o", "-", "sh", "-c",
                        "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"], stdout=output, stderr=output, check=True)
    data = Path("app.data").read_bytes()
    end = data.index(b"[ perf record: ")
    result = stacks(data)
    assert result and result == stacks(data[:end]) and warned(result, "text", f"at byte {end}")


def test_a_folder_names_the_file_that_is_damaged_or_missing():
    recording = busy_app(30)
    samples, recording.records = recording.records[2:], recording.records[:2]
    Path("threads").mkdir()
    Path("threads/data").write_bytes(recording.as_file())
    Path("threads/data.0").write_bytes(holed(b"".join(samples[:20]), 5 * 72 + 8, 72))
    Path("threads/data.2").write_bytes(b"".join(samples[20:]))
    result = stacks("threads")
    assert result.total() == 28 and warned(result, "damaged at byte 360 of threads/data.0", "data.1 is missing")


COMMANDS = ["convert {} -o out", "top {}", "diff {0} {0}", "info {}", "info --records {}", "query {} VALUES(1)",
            "rewrite {} -o out", "rewrite {} --remap -o out", "report-sample -i {} -o out"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("spoil, word", [(lambda data: holed(data, 5000, 100), "damaged at byte"),
                                         (lambda data: data[:5000], "cut short")], ids=["hole", "cut"])
def test_every_command_warns_and_with_strict_fails(command, spoil, word):
    Path("good").write_bytes(whole("file"))
    Path("bad").write_bytes(spoil(whole("file")))
    assert word.split()[0] in stackmill(*command.format("bad").split(), "--strict", status=1).stderr
    assert not Path("out").exists()
    assert len(warned(stackmill(*command.format("bad").split()), word)) == command.format("bad").count("bad")
    stackmill(*command.format("good").split(), "--strict")


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"killed"}))
def test_strict_refuses_a_hole_in_any_kind(kind):
    data = whole(kind)
    stackmill("convert", data, "--strict")
    assert "damaged" in stackmill("convert", holed(data, len(data) // 2, 100), "--strict", status=1).stderr


def test_rewrite_keeps_what_convert_keeps():
    data = holed(whole("file"), 5000, 1000)
    assert stacks(made("rewrite", data)) == stacks(data)


def test_info_repeats_it_also_for_a_stored_profile():
    Path("holed").write_bytes(holed(whole("file"), 5000, 1000))
    Path("cut").write_bytes(whole("file")[:5000])
    skipped = int(re.search(r"(\d+) bytes were", stackmill("convert", "holed", "cut", "-o", "both.pb").stderr)[1])
    for inputs in ["holed", "cut"], ["both.pb"]:
        info = json.loads(stackmill("info", *inputs, "--json").stdout)
        assert (info["cut_inputs"], info["damaged_inputs"], info["skipped_bytes"]) == (1, 1, skipped)
        assert [finding["topic"] for finding in info["findings"][:2]] == ["cut-input", "damaged-input"]
    assert re.search(rb"diagnosis:\n1\. holed: the data is damaged at byte", stackmill("info", "holed").stdout)
    assert warned(stacks("both.pb"), "both.pb: it was made from holed: the data is damaged")
    assert "made from" in stackmill("top", "both.pb", "--strict", status=1).stderr
    query = "SELECT value FROM stats WHERE name = 'skipped_bytes'"
    assert stackmill("query", "holed", query, "--csv").stdout.split()[1] == b"%d" % skipped


def test_odd_but_whole_inputs_are_not_called_damaged():
    padded = Recording()
    padded.records = [record if record[0] != 9 else padded.frame(9, record[8:] + bytes(8), perf.USER)
                      for record in busy_app(3).records]
    assert stacks(padded, "--strict").total() == 3
    lines = b"main;work 1\n" * 50 + b"main;\x01a_name_with_a_control 2\n" + b"main;a_name_in_latin_1_\xe9 3\n"
    assert Counter(line.rsplit(b" ", 1)[1] for line in made("convert", lines, "--strict", "--to", "folded")
                   .splitlines()) == {b"50": 1, b"2": 1, b"3": 1}
