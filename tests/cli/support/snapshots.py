"""Builds the programs of tests/programs/unwind, and turns the snapshots that they take into recordings."""

import os
import platform
import struct
from collections import namedtuple
from dataclasses import dataclass, replace
from pathlib import Path

from .recording import ARCH, OSRELEASE, REGS_USER, STACK_USER, USUAL_FIELDS, Event, Recording
from .tools import PROGRAMS, folded, tool

SOURCES = PROGRAMS / "unwind"
PID = 7
CHAIN = ["main", "outer", "middle", "inner", "calls_leaf", "leaf"]

# `mask` is perf's choice of registers; `sp` and `pc` are perf's numbers.
Machine = namedtuple("Machine", "name triplet qemu mask abi sp pc")
X86_64 = Machine("x86_64", "x86_64-linux-gnu", "qemu-x86_64", 0xff0fff, 2, 7, 8)
I386 = Machine("i686", "i686-linux-gnu", "qemu-i386", 0xffff, 1, 7, 8)
AARCH64 = Machine("aarch64", "aarch64-linux-gnu", "qemu-aarch64", 2**33 - 1, 2, 31, 32)
ARM = Machine("armv7l", "arm-linux-gnueabihf", "qemu-arm", 0xffff, 1, 13, 15)
HOST = AARCH64 if platform.machine() == "aarch64" else X86_64

Mapping = namedtuple("Mapping", "start length path offset prot")


@dataclass
class Snapshot:
    registers: list  # by perf's numbers
    stack: bytes

    def with_register(self, number, value):
        return replace(self, registers=[*self.registers[:number], value, *self.registers[number + 1:]])


@dataclass
class Capture:
    machine: Machine
    mappings: list
    snapshots: list

    def start_recording(self, kernel=None, named=True, fields=REGS_USER | STACK_USER, mask=None, order="<"):
        """`kernel` is the machine that recorded it. Unless `named`, the recording does not say which."""
        kernel = kernel or self.machine
        recording = Recording(Event(fields=USUAL_FIELDS | fields, user_regs=mask or kernel.mask), order=order)
        recording.describe(OSRELEASE, os.uname().release)
        if named:
            recording.describe(ARCH, kernel.name)
        recording.comm(PID, "app", exec=True)
        for mapping in self.mappings:
            recording.mmap(PID, *mapping[:4], prot=mapping.prot)
        return recording

    def add_sample(self, recording, snapshot, copy_size=32768, ip=None, chain=(), **options):
        mask = recording.events[0].user_regs
        registers = [value for number, value in enumerate(snapshot.registers) if mask >> number & 1]
        stack = snapshot.stack[:copy_size]
        recording.sample(PID, ip or snapshot.registers[self.machine.pc], chain=chain, regs=registers,
                         abi=self.machine.abi, stack=stack, stack_size=min(copy_size, len(stack) // 8 * 8 + 8),
                         **options)

    def recording(self, copy_size=32768, **options):
        recording = self.start_recording(**options)
        for snapshot in self.snapshots:
            self.add_sample(recording, snapshot, copy_size)
        return recording

    def address_of(self, offset, name="app"):
        return next(m.start + offset - m.offset for m in self.mappings
                    if Path(m.path).name == name and m.prot & 4 and 0 <= offset - m.offset < m.length)


def build(*flags, machine=HOST, compiler=None, source="chain.c"):
    compiler = compiler or f"{machine.triplet}-gcc"
    target = [f"--target={machine.triplet}"] if "clang" in compiler else []
    tool(compiler, *target, "-O2", "-D_GNU_SOURCE", "-pthread", *flags, SOURCES / source, "-x", "c",
         SOURCES / "capture.c", "-o", "app")


def read_mappings(emulated):
    for line in Path("maps").read_text().splitlines():
        span, access, offset, _, _, *path = line.split(maxsplit=5)
        start, limit = (int(number, 16) for number in span.split("-"))
        # qemu merges a file's code with its constants, under the permissions of whichever come first.
        is_code = "x" in access or (emulated and path and access == "r--p")
        yield Mapping(start, limit - start, path[0] if path else "//anon", int(offset, 16), 5 if is_code else 3)


def read_snapshots():
    data, position, header = Path("snapshots").read_bytes(), 0, struct.Struct("<34Q")
    while position < len(data):
        *registers, size = header.unpack_from(data, position)
        position += header.size + size
        yield Snapshot(registers, data[position - size:position])


def run(mode="plain", machine=HOST):
    root = f"/usr/{machine.triplet}"
    emulator = [] if machine == HOST else [machine.qemu, "-L", root, "-E", f"LD_LIBRARY_PATH={root}/lib"]
    tool(*emulator, "./app", mode)
    return Capture(machine, list(read_mappings(bool(emulator))), list(read_snapshots()))


def stacks_of(*arguments):
    """Each distinct stack as a list of names, root first, without the thread's."""
    return [stack.split(";")[1:] for stack in folded(*arguments, "--symbols", "functions")]


def stack_of(*arguments):
    stack, = stacks_of(*arguments)
    return stack


def from_main(stack):
    """The part of a whole stack that the C library has no say in."""
    assert stack[0] == "_start", stack
    return stack[stack.index("main"):]


def advice(stacks):
    """The summary's lines about truncation."""
    return [line.removeprefix("stackmill: ") for line in stacks.stderr.splitlines() if line.split()[2] == "truncated:"]


def section(name, path="app"):
    """Its offset in the file, and its size."""
    row = next(words for words in (line.partition("]")[2].split() for line in tool("readelf", "-SW", path).splitlines())
               if words[:1] == [name])
    return int(row[3], 16), int(row[4], 16)
