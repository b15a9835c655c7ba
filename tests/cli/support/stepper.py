"""Drives a program under qemu by gdb's remote protocol, and takes snapshots of its first thread."""

import contextlib
import os
import socket
import struct
import subprocess
import time

from .snapshots import AARCH64, ARM, I386, X86_64, Snapshot
from .tools import tool

PIECE = 2048  # the most that qemu reads at once
# gdb's number for each of perf's registers. Flags and segments do not matter here.
NUMBERS = {
    X86_64: [0, 1, 2, 3, 4, 5, 6, 7, 16, *[0] * 7, *range(8, 16)],
    I386: [0, 3, 1, 2, 6, 7, 5, 4, 8, *[0] * 7],
    AARCH64: range(33),
    ARM: range(16),
}


class Stepper:
    def __init__(self, connection, machine):
        self.connection, self.machine = connection, machine
        self.word = "Q" if machine.abi == 2 else "I"

    def ask(self, packet):
        self.connection.sendall(f"+${packet}#{sum(packet.encode()) % 256:02x}".encode())
        answer = b""
        while answer[-3:-2] != b"#":
            answer += (more := self.connection.recv(8192))
            assert more, "qemu has gone"
        return answer[answer.index(b"$") + 1:-3].decode()

    def run_to(self, address):
        """Signals are passed on to the program."""
        self.ask(f"Z0,{address:x},1")
        stop = self.ask("c")
        while stop[1:3] != "05":
            stop = self.ask(f"C{stop[1:3]}")
        self.ask(f"z0,{address:x},1")

    def step(self, jump_to=None):
        self.ask("s" if jump_to is None else f"s{jump_to:x}")

    def registers(self):
        numbers = NUMBERS[self.machine]
        values = struct.unpack_from(f"<{max(numbers) + 1}{self.word}", bytes.fromhex(self.ask("g")))
        return [values[number] for number in numbers]

    def read(self, address, size):
        """Empty if it is not all there."""
        answer = self.ask(f"m{address:x},{size:x}")
        return b"" if answer.startswith("E") else bytes.fromhex(answer)

    def read_word(self, address):
        return int.from_bytes(self.read(address, struct.calcsize(self.word)), "little")

    def snapshot(self, registers, size):
        stack, sp = b"", registers[self.machine.sp]
        while len(stack) < size and (more := self.read(sp + len(stack), PIECE - (sp + len(stack)) % PIECE)):
            stack += more
        return Snapshot(registers, stack[:size])


@contextlib.contextmanager
def stepping(machine, program):
    tool(machine.qemu, "--version")
    with subprocess.Popen([machine.qemu, "-g", "gdb.socket", program]) as qemu:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                while connection.connect_ex("gdb.socket"):
                    assert qemu.poll() is None
                    time.sleep(0.01)
                connection.settimeout(120)
                yield Stepper(connection, machine)
        finally:
            qemu.kill()
            os.unlink("gdb.socket")
