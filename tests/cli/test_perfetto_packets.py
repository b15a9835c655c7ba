"""Perfetto traces: framing, compression, sequences, clocks, and bad input."""

import gzip
import random
import shutil
import subprocess
import zlib
from collections import Counter
from pathlib import Path

import pytest
from support.app import STACK, sampled_app, warned
from support.pprof import Profile
from support.tools import STACKMILL, folded, pprof, stackmill, tool
from support.trace import (BOOTTIME, COARSE, MONOTONIC, RAW, SECOND, Sequence, deobfuscation, field, heap_graph,
                           message, packet, snapshot, started, task_started, varint, zlib_block)

BOTH = {"app;main;work": 1, "app;main;rest": 1}


def two_samples():
    start, writer = started()
    return start, writer.sample(["main", "work"]), writer.sample(["main", "rest"])


def zstd(data):
    Path("plain").write_bytes(data)
    tool("zstd", "-qf", "plain", "-o", "packed")
    return Path("packed").read_bytes()


def times(trace):
    return sorted(sample.labels["timestamp_ns"] for sample in pprof(trace, "--label", "timestamp_ns").samples)


@pytest.mark.parametrize("pack", [
    lambda data: data,
    zlib_block,
    lambda data: packet({50: gzip.compress(data)}),
    lambda data: packet({133: zstd(data)}),
])
def test_state_carries_across_blocks(pack):
    result = folded(b"".join(map(pack, two_samples())))
    assert (result, result.warnings) == (BOTH, [])


def test_gzipped_pieces_on_standard_input():
    assert folded("-", input=b"".join(map(gzip.compress, two_samples()))) == BOTH


def test_padded_lengths_empty_packets_and_unknown_fields():
    start, first, second = two_samples()
    body = second[2:] + field(900, "new") + varint(901 << 3 | 1) + bytes(8) + varint(902 << 3 | 5) + bytes(4)
    padded = bytes([0x0a, len(body) | 128, 128, 128, 0]) + body
    assert folded(packet({}) + start + field(2, "no packet") + first + padded) == BOTH


@pytest.mark.parametrize("pack", [bytes, zlib_block])
def test_packets_larger_than_the_window(pack):
    start, writer = started()
    name = "f" * 600_000
    trace = start + packet({900: bytes(700_000)}) + writer.sample([name]) + writer.sample(["main"])
    assert folded(pack(trace)) == {f"app;{name}": 1, "app;main": 1}


def test_concatenated_traces_and_several_inputs_add_up():
    trace = b"".join(two_samples())
    assert folded(trace + trace) == folded(trace, trace) == {stack: 2 for stack in BOTH}
    assert len(pprof(trace, trace).samples) == 2


def test_a_trace_beside_a_perf_recording():
    start, writer = started(timebase={1: 10, 4: 1})
    trace = start + writer.sample(["main"])
    assert folded(trace, sampled_app(), "--event", "cpu-clock")["app;main"] == 1
    assert sum(pprof(sampled_app(), trace).totals[::2]) == 2
    assert STACK in folded(sampled_app(), trace)


def test_ids_are_reused_after_a_reset_and_in_other_sequences():
    trace, writer = started()
    other = Sequence(2)
    trace += writer.sample(["old"]) + other.reset() + other.sample(["other"]) + writer.sample(1)
    trace += writer.reset() + writer.sample(["new"])
    assert folded(trace) == {"app;old": 2, "app;other": 1, "app;new": 1}


def test_definitions_may_follow_their_use_but_not_a_reset():
    trace, writer = started()
    trace += writer.sample(1) + writer.packet({12: field(7, message({1: 1, 2: 5}))})
    trace += writer.packet({12: field(6, message({1: 5, 2: 9})) + field(5, message({1: 9, 2: "late"}))})
    trace += writer.sample(2) + writer.reset() + writer.sample(["a"]) + writer.sample(["b"])
    result = folded(trace)
    assert result == {"app;late": 1, "app;a": 1, "app;b": 1}
    assert warned(result, "unknown interned id: 1 ")


def test_a_dropped_packet_costs_what_needs_state_until_the_next_reset():
    trace, writer = started()
    trace += writer.sample(["main"]) + writer.packet({42: 4}) + writer.sample(1) + writer.sample(1)
    trace += writer.packet({66: message({2: 7, 3: 7, 4: 1})}, flags=0) + writer.reset() + writer.sample(["after"])
    result = folded(trace)
    assert result == {"app;main": 2, "app;after": 1}
    assert warned(result, "came after a loss", ": 2 ")


def test_the_last_snapshot_before_a_time_converts_it():
    writer = Sequence()
    trace = writer.reset(clock=RAW) + b"".join(writer.sample(["f"], time) for time in (50, 150, 250))
    assert times(trace + snapshot({RAW: 200, BOOTTIME: 5200}) + snapshot({RAW: 100, BOOTTIME: 1100})) == [
        1050, 1150, 5250]


def test_the_trace_clock_can_be_another():
    writer = Sequence()
    trace = snapshot({MONOTONIC: 10, BOOTTIME: 110}, trace_clock=MONOTONIC) + writer.reset(clock=BOOTTIME)
    assert times(trace + writer.sample(["f"], 500)) == [400]


def test_a_private_incremental_clock_is_chained():
    writer = Sequence()
    private = message({1: [message({1: 64, 2: 1, 3: True, 4: 1000}), message({1: MONOTONIC, 2: 2000})]})
    trace = snapshot({MONOTONIC: 0, BOOTTIME: 7}) + writer.reset(clock=64) + writer.packet({6: private})
    trace += writer.sample(["f"], 2) + writer.packet({8: 10}) + writer.sample(["f"], 3)
    assert times(trace) == [4007, 17007]


def test_a_packet_without_a_time_takes_the_highest():
    trace, writer = started()
    assert times(trace + writer.sample(["a"], 90) + writer.sample(["b"], 20) + writer.sample(["c"], None)) == [
        20, 90, 90]


def test_an_unrelated_clock_loses_its_samples():
    trace, writer = started()
    result = folded(trace + writer.sample(["kept"]) + writer.reset(clock=RAW) + writer.sample(["lost"]))
    assert result == {"app;kept": 1} and warned(result, "no snapshot", ": 1 ")


@pytest.mark.parametrize("missing", [1, 10])
def test_a_cut_trace_gives_what_is_whole(missing):
    result = folded(b"".join(two_samples())[:-missing])
    assert result == {"app;main;work": 1} and warned(result, "cut short")


def test_a_cut_gzip_layer_and_a_cut_block():
    start, first, second = two_samples()
    assert warned(folded(gzip.compress(start + first + second)[:-4]), "cut short")
    result = folded(start + first + packet({50: zlib.compress(second, 0)[:-9]}))
    assert result == {"app;main;work": 1} and warned(result, "blocks are cut short")


def test_damage_is_reported():
    start, first, second = two_samples()
    result = folded(start + first + packet({66: b"\xff"}) + field(1, b"\x07") + second)
    assert result == BOTH and warned(result, "packets are damaged: 2 ")
    result = folded(start + first + bytes(40) + second)
    assert result == {"app;main;work": 1} and warned(result, f"damaged at byte {len(start + first)}")
    assert warned(folded(start + first + zlib_block(zlib_block(second))), "nested")
    for number, name in (50, "zlib"), (133, "zstd"):
        assert f"{name} block" in stackmill("convert", start + packet({number: b"nonsense" * 4}), status=1).stderr


def test_a_trace_without_profiles_names_the_data_sources():
    error = stackmill("convert", snapshot({BOOTTIME: 1, COARSE: 1}) + task_started(1, 2, "x"), status=1).stderr
    assert all(source in error for source in ("linux.perf", "android.heapprofd", "android.java_hprof"))
    assert not Path("profile.pb.gz").exists()


def test_text_that_begins_with_a_blank_line_is_no_trace():
    assert "it is text" in stackmill("convert", b"\n" + b"hhhh" * 100, status=1).stderr


@pytest.mark.parametrize("number", [900, 37])
def test_a_decompression_bomb_takes_little_memory(number):
    size, packer = 400 << 20, zlib.compressobj(1)
    inner = varint(number << 3 | 2) + varint(size)
    bomb = packer.compress(b"\x0a" + varint(len(inner) + size) + inner)
    bomb += b"".join(packer.compress(bytes(1 << 20)) for _ in range(size >> 20)) + packer.flush()
    start, first, _ = two_samples()
    Path("bomb").write_bytes(start + packet({50: bomb}) + first)
    # A child of this process would inherit its peak.
    tool("time", "-f", "%M", "-o", "kilobytes", STACKMILL, "convert", "bomb", "-o", "out.folded")
    assert Path("out.folded").read_text() == "app;main;work 1\n"
    assert int(Path("kilobytes").read_text()) * 1024 < size / 2


def test_no_change_of_bytes_crashes_it():
    trace, writer = started(timebase={2: 100, 4: 10}, followers=[{1: 11}])
    trace += writer.sample(["main", "a.b"], more={6: 5, 7: [6]}) + task_started(5, 7, "app")
    trace += writer.dump({"main;malloc": (2, 20, 1, 10)}) + writer.dump({"main;malloc": (3, 30, 1, 10)}, 2 * SECOND)
    trace += heap_graph({1: (1, [2]), 2: (1, [1])}, {1: ("a", 8, {5: 1, 7: 9})}, {1: 1})
    trace += deobfuscation("", "a", "A", ("b", "c", 1, 1, 2))
    rng = random.Random(5)
    outcomes = Counter()
    for _ in range(150):
        damaged = bytearray(trace)
        for _ in range(2):
            damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 2, 127, 255, rng.randrange(256)])
        done = subprocess.run([STACKMILL, "convert", "-", "--split", "-o", "out"], input=damaged, capture_output=True)
        last_line = done.stderr.splitlines()[-1]
        if done.returncode:
            assert done.returncode == 1 and last_line.startswith(b"stackmill: standard input: "), done.stderr
            assert not Path("out").exists()
        else:
            written = [Profile(path.read_bytes()) for path in Path("out").iterdir()]
            assert last_line.startswith(b"stackmill: wrote %d file" % len(written))
            shutil.rmtree("out")
        outcomes[done.returncode] += 1
    assert outcomes[0] >= 135  # two changed bytes seldom cost a whole trace
