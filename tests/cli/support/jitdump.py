"""Builds jitdump files, and recordings that refer to them."""

import struct
from pathlib import Path

from .recording import ARCH, REGS_USER, STACK_USER, USUAL_FIELDS, Event, Recording

CODE = 0x7f0000000000
SECOND = 10**9


class Jitdump:
    def __init__(self, order="<", padding=0, flags=0):
        self.order = order
        self.data = struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 62, padding, 7, 0, flags)

    def add(self, kind, time, layout, *values, tail=b""):
        body = struct.pack(self.order + layout, *values) + tail
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body

    def load(self, time, address, size, name, index=0):
        self.add(0, time, "2I4Q", 7, 7, address, address, size, index, tail=name.encode() + bytes(1 + size))

    def move(self, time, old, new, size, index):
        self.add(1, time, "2I5Q", 7, 7, new, old, new, size, index)

    def lines(self, address, *entries, padding=0):
        tail = b"".join(struct.pack(self.order + "QII", at, line, 0) + file + b"\0" for at, line, file in entries)
        self.add(2, 0, "2Q", address, len(entries), tail=tail + bytes(padding))

    def unwinding(self, code_size, instructions):
        """For x86-64: the rules of the next piece, which start as those at a function's entry."""
        common = b"\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
        common = struct.pack(self.order + "I", len(common)) + common
        to_code = -(code_size + -code_size % 8 + len(common) + 8)
        entry = struct.pack(self.order + "IiIx", len(common) + 4, to_code, code_size) + instructions
        entry += bytes(-len(entry) % 4)
        data = common + struct.pack(self.order + "I", len(entry)) + entry + bytes(4) + b"\xee" * 20
        self.add(4, 0, "3Q", len(data), 20, len(data), tail=data)

    def save(self, path="jit-7.dump"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.data)


def jit_recording(*samples, monotonic=True, path=None, **marker):
    """`samples` are pairs of seconds and address."""
    recording = Recording(Event(clock=1 if monotonic else None))
    recording.comm(7, "vm", exec=True)
    recording.mmap(7, 0x1000, 0x1000, "/opt/vm")
    recording.mmap(7, 0x9000, 0x1000, path or Path("jit-7.dump").resolve(), **marker)
    recording.mmap(7, CODE, 0x10000, "//anon", CODE)
    for seconds, address in samples:
        recording.sample(7, address, time=seconds * SECOND)
    return recording


def reused_address(order="<"):
    dump = Jitdump(order)
    dump.load(2 * SECOND, CODE, 0x100, "first")
    dump.load(4 * SECOND, CODE + 0x80, 0x100, "second")
    dump.load(4 * SECOND, CODE + 0x800, 0x100, "alone")
    return dump


def without_frame_pointers(order="<", leaf_rules=b"\x44\x0e\x20"):
    """From its fifth byte on, the leaf has 24 bytes below its return address."""
    dump = Jitdump(order)
    for number, (name, rules) in enumerate([("leaf", leaf_rules), ("middle", b"\x0e\x10"), ("root", b"\x07\x10")]):
        if rules:
            dump.unwinding(0x33, rules)
        dump.load(SECOND, CODE + 0x100 * number, 0x33, name)
    dump.save()
    event = Event(fields=USUAL_FIELDS | REGS_USER | STACK_USER, user_regs=0x1c0, clock=1)
    recording = Recording(event, order=order)
    recording.describe(ARCH, "x86_64")
    recording.comm(7, "vm", exec=True)
    recording.mmap(7, CODE, 0x1000, "//anon", CODE)
    recording.mmap(7, 0x9000, 0x1000, Path("jit-7.dump").resolve())
    callers = CODE + 0x133, 0, CODE + 0x210
    for pc, stack in (CODE + 3, callers), (CODE + 4, (CODE + 0x208, 0, 0, *callers)):
        recording.sample(7, pc, chain=(), regs=(0, 0x5000, pc), stack=recording.words(*stack), stack_size=64)
    return recording
