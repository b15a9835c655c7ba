"""What holds for every rewrite of a generated recording."""

from pathlib import Path

import pytest
from support.generated import Generated, places, proto_events
from support.tools import stackmill
from support.trace import varint

SEEDS = range(12)
REMAP = "--remap", "--min-mapped", "0"


def rewrite(recording, *flags):
    stackmill("rewrite", recording, *flags, "-o", "result")
    return Path("result").read_bytes()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("format", ["perf", "perf-proto"])
@pytest.mark.parametrize("flags", [(), ("--discard-unused",), REMAP, (*REMAP, "--discard-unused")], ids=str)
def test_stacks_and_totals_stay(seed, format, flags):
    recording = Generated(seed).recording
    result = rewrite(recording, "--to", format, *flags)
    assert places(result, "--data-addresses") == places(recording, "--data-addresses") != {}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("filter", [("--pid", "100,102"), ("--cpu", "1"), ("--time", "+0.0001,+0.0002"),
                                    ("--comm", "program1"), ("--ignore", "^liba.so.0x1"),
                                    ("--focus", "net.ko")], ids=str)
def test_filters_choose_what_they_choose_in_convert(seed, filter):
    recording = Generated(seed).recording
    assert places(rewrite(recording, *filter, "--discard-unused")) == places(recording, *filter)


@pytest.mark.parametrize("seed", SEEDS)
def test_remapped_ranges_never_overlap(seed):
    result = rewrite(Generated(seed).recording, *REMAP, "--to", "perf-proto")
    ranges = sorted({(m.one(3), m.one(3) + m.one(4), m.one(5), m.one(6)) for m in proto_events(result, 2)})
    assert len(ranges) > 20 and all(first[1] <= second[0] for first, second in zip(ranges, ranges[1:]))


def leaks(generated, data):
    """Looks at every byte position, for anything within 64 KiB of an address, or its distance from the top."""
    near = {address >> 16 for address in generated.real}
    order = "little" if generated.recording.order == "<" else "big"
    words = (int.from_bytes(data[at:at + 8], order) for at in range(len(data) - 7))
    secret_lengths = {generated.module - generated.kernel, 2**64 - generated.kernel}
    found = {word for word in words if word >> 16 in near or word in secret_lengths}
    return found | {address for address in generated.real if varint(address) in data}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("format", ["perf", "perf-proto"])
def test_no_real_address_is_left(seed, format):
    generated = Generated(seed, steps=150)
    assert leaks(generated, rewrite(generated.recording, "--to", format))
    assert not leaks(generated, rewrite(generated.recording, "--to", format, *REMAP))


@pytest.mark.parametrize("seed", SEEDS)
def test_pipe_mode_gives_the_same(seed):
    recording = Generated(seed).recording
    piped = stackmill("rewrite", "-", *REMAP, "-o", "-", input=recording.as_pipe()).stdout
    assert piped[8:16] == recording.words(16) and places(piped) == places(recording)
