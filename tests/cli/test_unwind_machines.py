"""Each architecture, on compiled code that runs under qemu unless it is this machine's."""

import struct

import pytest
from support.recording import IN_USER, REGS_USER
from support.snapshots import (AARCH64, ARM, CHAIN, I386, X86_64, advice, build, from_main, run, section, stack_of,
                               stacks_of)
from support.tools import folded, tool

DEBUG_FRAME = ["-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
SIGNED = ["-mbranch-protection=pac-ret+leaf"]
BUILDS = {
    "x86-64": (X86_64, []),
    "i386": (I386, []),
    "i386-static": (I386, ["-static"]),
    "aarch64": (AARCH64, []),
    "aarch64-O0": (AARCH64, ["-O0"]),
    "aarch64-no-frame-pointer": (AARCH64, ["-fomit-frame-pointer"]),
    "aarch64-signed": (AARCH64, SIGNED),
    "aarch64-signed-debug_frame": (AARCH64, SIGNED + DEBUG_FRAME),
    "arm-exidx": (ARM, ["-marm", "-funwind-tables"]),
    "arm-exidx-O0": (ARM, ["-marm", "-funwind-tables", "-O0"]),
    "thumb-exidx": (ARM, ["-mthumb", "-funwind-tables"]),
    "thumb-exidx-personality": (ARM, ["-mthumb", "-funwind-tables", "-fexceptions", "-fno-ipa-ra"]),
    "thumb-exidx-static": (ARM, ["-mthumb", "-funwind-tables", "-static"]),
    "thumb-debug_frame": (ARM, ["-mthumb", "-g"]),
}
FP, LR = 29, 30


@pytest.mark.parametrize("name", BUILDS)
def test_chain_thread_and_signals(name):
    machine, flags = BUILDS[name]
    build(*flags, machine=machine)
    assert from_main(stack_of(run("plain", machine).recording())) == CHAIN

    root, *rest = stack_of(run("clone", machine).recording())
    assert root != "[truncated]" and rest == ["child", *CHAIN[1:]]

    root, _start_thread, *rest = stack_of(run("thread", machine).recording())
    assert rest == CHAIN[1:]
    assert root != "[truncated]" or machine == ARM  # where glibc has no table for start_thread

    for mode in "signal", "signal-with-info":
        *interrupted, _trampoline, handler, leaf = from_main(stack_of(run(mode, machine).recording()))
        assert [*interrupted, handler, leaf] == [*CHAIN[:4], "trap", "handler", "leaf"]


@pytest.mark.parametrize("machine", [I386, AARCH64, ARM], ids=lambda machine: machine.name)
def test_clang(machine):
    build("-funwind-tables", "-fuse-ld=lld", machine=machine, compiler="clang")
    assert from_main(stack_of(run("plain", machine).recording())) == CHAIN


@pytest.mark.parametrize("machine, kernel", [(I386, I386), (I386, X86_64), (ARM, ARM), (ARM, AARCH64),
                                             (AARCH64, AARCH64), (X86_64, X86_64)], ids=lambda machine: machine.name)
def test_kernel_and_recording_without_features(machine, kernel):
    build("-funwind-tables", machine=machine)
    capture = run("plain", machine)
    assert from_main(stack_of(capture.recording(kernel=kernel))) == CHAIN
    assert from_main(stack_of(capture.recording(kernel=kernel).as_pipe())) == CHAIN
    assert from_main(stack_of(capture.recording(kernel=kernel).as_file(unfinished=True))) == CHAIN


def test_unknown_architecture():
    build()
    stacks = folded(run().recording(kernel=AARCH64._replace(name="riscv64")))
    assert stacks == {"app;[truncated];leaf": 1}
    assert "unknown architecture" in advice(stacks)[0]


def test_every_instruction_of_i386():
    build("-Wl,-z,lazy", machine=I386)
    stacks = [from_main(stack) for stack in stacks_of(run("steps", I386).recording())]
    assert all(stack[:3] == CHAIN[:3] for stack in stacks)
    assert [*CHAIN[:3], "stepped", "getppid@plt"] in stacks


@pytest.mark.parametrize("machine, flags", [(AARCH64, []), (ARM, ["-funwind-tables"])], ids=["aarch64", "arm"])
def test_plt(machine, flags):
    """A stub finds the registers as a leaf without a frame does, until the PLT's header pushes."""
    build(*flags, machine=machine)
    capture = run("plain", machine)
    snapshot, = capture.snapshots
    offset, size = section(".plt")
    in_stub = snapshot.with_register(machine.pc, capture.address_of(offset + size - 4))

    pushed = struct.pack("<I", snapshot.registers[14]) if machine == ARM else bytes(16)
    in_header = snapshot.with_register(machine.pc, capture.address_of(offset + 8))
    in_header = in_header.with_register(machine.sp, snapshot.registers[machine.sp] - len(pushed)).with_register(14, 0)
    in_header.stack = pushed + snapshot.stack

    capture.snapshots = [in_stub, in_header]
    assert [from_main(stack)[:-1] for stack in stacks_of(capture.recording())] == [CHAIN[:-1]] * 2


def test_arm_prologue_which_exidx_does_not_describe():
    build("-funwind-tables", machine=ARM)
    capture = run("plain", ARM)
    start = next(int(line[:8], 16) for line in tool("readelf", "-sW", "app").replace(": ", "\n").splitlines()
                 if line.endswith(" handler"))
    capture.snapshots = [capture.snapshots[0].with_register(ARM.pc, capture.address_of(start & ~1))]
    assert from_main(stack_of(capture.recording())) == [*CHAIN[:-1], "handler"]


def test_arm_without_tables_is_not_taken_for_a_root():
    build(machine=ARM)
    stacks = folded(run("plain", ARM).recording())
    assert stacks == {"app;[truncated];leaf": 1}
    assert "no unwind rule" in advice(stacks)[0]


@pytest.mark.parametrize("machine", [X86_64, AARCH64], ids=lambda machine: machine.name)
def test_jit_code(machine):
    build(machine=machine)
    stack = from_main(stack_of(run("jit", machine).recording()))
    assert [name.partition("+")[0] for name in stack] == [*CHAIN[:3], "[anon]", "calls_leaf", "leaf"]


@pytest.mark.parametrize("flags", [[], ["-O0"], ["-mno-omit-leaf-frame-pointer"]], ids=str)
def test_link_register_completes_a_chain_of_frame_pointers(flags):
    build(*flags, machine=AARCH64)
    capture = run("plain", AARCH64)
    snapshot, = capture.snapshots
    chain, record = [IN_USER, snapshot.registers[AARCH64.pc]], snapshot.registers[FP]
    while record:
        record, address = struct.unpack_from("<QQ", snapshot.stack, record - snapshot.registers[AARCH64.sp])
        chain.append(address)
    recording = capture.start_recording(fields=REGS_USER, mask=1 << LR)
    capture.add_sample(recording, snapshot, chain=chain)
    assert from_main(stack_of(recording)) == CHAIN
