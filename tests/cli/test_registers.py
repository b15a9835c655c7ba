"""Register sets of varying size, and the fields that follow them."""

from pathlib import Path

import pytest
from support import recording as perf
from support.app import STACK, add_sample, profile_of, running_app, stacks
from support.recording import Event
from support.snapshots import CHAIN, build, from_main, run, stack_of
from support.tools import stackmill

BOTH = perf.USUAL_FIELDS | perf.REGS_USER | perf.WEIGHT | perf.REGS_INTR | perf.CODE_PAGE_SIZE
LABELS = "--label", "total_latency,code_page_size"
EXPECTED = {"total_latency": 77, "code_page_size": 4096}


def with_registers(simd, order="<", fields=BOTH, **sample):
    recording = running_app(Event(fields=fields, user_regs=0b11, intr_regs=0b111, simd=simd), order=order,
                            attr_size=176)
    return add_sample(recording, **{"regs": (1, 2), "weight": 77, "code_page_size": 4096, **sample})


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("simd", [None, (0, 0, 0, 0), (16, 2, 0, 0), (32, 8, 8, 1)], ids=str)
def test_fields_after_simd_registers(simd, order):
    only, = profile_of(with_registers(simd, order), *LABELS).samples
    assert only.labels == EXPECTED


@pytest.mark.parametrize("order", "<>")
def test_unwinding_keeps_the_simd_registers_of_the_interrupt(order):
    recording = with_registers((3, 2, 1, 1), order, BOTH | perf.STACK_USER, regs=None)
    stackmill("rewrite", recording, "--unwind", "-o", "result")
    data = Path("result").read_bytes()
    assert recording.words(6, 14, 14, 14, 3, 2, 1, 1, *range(7), 4096) in data
    assert data[104 + 144:104 + 176] == recording.pack("3H2x2I2Q", 1, 1, 2, 1, 0, 7, 0)
    assert stacks("result") == {STACK: 1} and profile_of("result", *LABELS).samples[0].labels == EXPECTED


def test_stack_copy_after_simd_registers():
    build()
    capture = run()
    recording = capture.start_recording()
    recording.attr_size, recording.events[0].simd = 176, (32, 8, 8, 1)
    capture.add_sample(recording, capture.snapshots[0])
    assert from_main(stack_of(recording))[:len(CHAIN)] == CHAIN


@pytest.mark.parametrize("abi", [{"abi": 2 | 8}, {"intr_abi": 2 | 8}], ids=str)
def test_an_unknown_abi_bit_is_not_passed_over(abi):
    assert "unknown abi bits 0x8" in stackmill("convert", with_registers(None, **abi), status=1).stderr


def test_nor_is_an_unknown_way_to_read_counters():
    recording = add_sample(running_app(Event(fields=perf.USUAL_FIELDS | perf.READ, read_fields=1 << 5)))
    assert "unknown read_format bits 0x20" in stackmill("convert", recording, status=1).stderr


def test_simd_sizes_that_overflow():
    recording = with_registers((5, 2, 0, 0))
    recording.records[-1] = recording.records[-1].replace(recording.words(5, 2), recording.words(5, 2**61 + 2))
    assert "run past its size" in stackmill("convert", recording, status=1).stderr
