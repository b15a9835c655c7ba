"""Names and lines from a kernel's ELF image and from its modules."""

import os
from pathlib import Path

import pytest

from support.lines import LEAF, SOURCES, Chains, build_id, by_build_id, frame, functions, link_kernel, move
from support.recording import KERNEL_PID, KERNEL_START, OSRELEASE, Recording
from support.tools import stackmill, tool

RELEASE = "6.1.0-test"
LOADED_AT = KERNEL_START + 0x1e00000  # moved by KASLR
MODULE_AT = 0xffffffffc0123000
MODULE = f"/lib/modules/{RELEASE}/kernel/my-driver.ko"
HANDLE = LEAF, frame("handle", "kernel.c", "handle")
RECOVER = LEAF, frame("recover", "kernel.c", "recover")


def new_recording(**kernel):
    recording = Recording()
    recording.describe(OSRELEASE, RELEASE)
    recording.kernel(LOADED_AT, **kernel)
    return recording


def sample_kernel(**kernel):
    recording = new_recording(**{"build_id": build_id(link_kernel()), **kernel})
    for address in functions("vmlinux")["handle"]:
        recording.sample(0, address - KERNEL_START + LOADED_AT)
    return recording


def write_kallsyms(name, offset=0):
    start = functions("vmlinux")["handle"].start - KERNEL_START + LOADED_AT + offset
    Path("kallsyms").write_text(f"{LOADED_AT:x} T _text\n{start:x} T {name}\n")
    return "kallsyms"


class TestImage:
    def test_given(self):
        recording = sample_kernel()
        chains = Chains(recording, "--vmlinux", "vmlinux")
        assert HANDLE in chains and not chains.warnings
        assert Chains(recording, "--vmlinux", "vmlinux", "--symbols", "functions") == {(("handle", "", 0),)}

    def test_not_given(self):
        chains = Chains(sample_kernel())
        assert chains.unnamed and chains.warned_once("--kallsyms", "--vmlinux")

    def test_trusted_if_no_build_id_was_recorded(self):
        assert HANDLE in Chains(sample_kernel(build_id=None), "--vmlinux", "vmlinux")

    @pytest.mark.parametrize("path", [
        "symbols/deep/image", f"root/usr/lib/debug/boot/vmlinux-{RELEASE}", f"root/lib/modules/{RELEASE}/build/vmlinux",
        f"root/usr/lib/debug/lib/modules/{RELEASE}/vmlinux", f"root/boot/vmlinux-{RELEASE}", None,
    ])
    def test_found_by_build_id(self, path):
        recording = sample_kernel()
        for folder in "symbols", "root":
            os.mkdir(folder)
        move("vmlinux", path or by_build_id("root/usr/lib/debug", build_id("vmlinux"), ".debug"))
        assert HANDLE in Chains(recording, "--symdir", "symbols", "--symfs", "root")

    def test_from_another_build(self):
        recording, other = sample_kernel(), link_kernel("other", "-O0")
        chains = Chains(recording, "--vmlinux", other)
        assert chains.unnamed and chains.warned_once("--vmlinux", "other has build id")
        chains = Chains(recording, "--vmlinux", other, "--kallsyms", write_kallsyms("handle"))
        assert chains == {(("handle", "", 0),)} and chains.warned_once("other has build id")

    def test_damaged(self):
        recording = sample_kernel()
        os.truncate("vmlinux", 1000)
        chains = Chains(recording, "--vmlinux", "vmlinux")
        assert chains.unnamed and chains.warned_once("vmlinux is damaged")

    def test_must_exist(self):
        assert "absent" in stackmill("convert", sample_kernel(), "--vmlinux", "absent", status=1).stderr

    def test_hidden_load_address(self):
        recording = Recording()
        recording.kernel(0, 2**64 - 1, build_id=build_id(link_kernel()))
        recording.sample(0, functions("vmlinux")["handle"].start)
        chains = Chains(recording, "--vmlinux", "vmlinux")
        assert chains.unnamed and any("where vmlinux was loaded" in warning for warning in chains.warnings)

    def test_adds_lines_to_the_names_of_kallsyms(self):
        chains = Chains(sample_kernel(), "--vmlinux", "vmlinux", "--kallsyms", write_kallsyms("alias"))
        assert (LEAF, frame("alias", "kernel.c", "handle")) in chains

    def test_adds_no_lines_where_kallsyms_disagrees(self):
        chains = Chains(sample_kernel(), "--vmlinux", "vmlinux", "--kallsyms", write_kallsyms("other", -8))
        assert chains == {(("other", "", 0),)}

    @pytest.mark.parametrize("size", [0, 1])
    def test_symbol_within_a_function_keeps_its_lines(self, size):
        """As entry_SYSCALL_64_after_hwframe is, which every system call passes."""
        Path("entry.S").write_text(
            f".globl _text\n_text: nop\nentry: nop\nlabel: nop\nnop\n.size entry, 3\n.size label, {size}\n")
        tool("clang", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-g", "-nostdlib", "-static",
             f"-Wl,--build-id,-Ttext={KERNEL_START:#x},-e_text", "entry.S", "-o", "vmlinux")
        recording = new_recording(build_id=build_id("vmlinux"))
        recording.sample(0, LOADED_AT + 3)
        for offset, expected in (2, ("label", "entry.S", 5)), (3, ("label", "", 0)):
            Path("kallsyms").write_text(f"{LOADED_AT:x} T _text\n{LOADED_AT + offset:x} t label\n")
            assert Chains(recording, "--vmlinux", "vmlinux", "--kallsyms", "kallsyms") == {(expected,)}


def link_module(compiler="gcc", *flags, output="my-driver.ko"):
    tool(compiler, "-g", "-O2", "-fno-pic", *flags, "-nostdlib", "-r", "-Wl,--build-id", SOURCES / "kernel.c",
         "-o", output)
    return output


def sample_module(module, path=MODULE, identified=True):
    """The loader leaves out .init.text, and puts .text.unlikely at the next multiple of 64 after .text."""
    recording, known = new_recording(), functions(module)
    recording.mmap(KERNEL_PID, MODULE_AT, 0x4000, path, build_id=identified and build_id(module), time=0)
    unlikely = (known["handle"].stop + 63) // 64 * 64
    for offset in [*known["handle"], *(unlikely + byte for byte in known["recover"])]:
        recording.sample(0, MODULE_AT + offset)
    return recording


def assert_module_found(*arguments):
    chains = Chains(*arguments)
    assert {HANDLE, RECOVER} <= chains and not chains.warnings
    assert {chain[-1][0] for chain in chains} == {"handle", "recover"}


class TestModule:
    @pytest.mark.parametrize("command", [
        "gcc", "gcc -gdwarf-4", "gcc -gz", "clang", "aarch64-linux-gnu-gcc", "i686-linux-gnu-gcc",
        "arm-linux-gnueabihf-gcc -marm",
    ])
    def test_ways_to_build(self, command):
        module = link_module(*command.split())
        assert_module_found(sample_module(module, os.path.abspath(module)))

    @pytest.mark.parametrize("flag", ["--symfs", "--symdir"])
    @pytest.mark.parametrize("compressor, ending", [("xz", ".xz"), ("zstd", ".zst"), ("gzip", ".gz")])
    def test_compressed(self, compressor, ending, flag):
        module = link_module()
        recording = sample_module(module, MODULE + ending)
        tool(compressor, module)
        move(module + ending, f"root{MODULE}{ending}")
        assert_module_found(recording, flag, "root")

    def test_recorded_by_name_alone(self):
        recording = sample_module(link_module(), "[my_driver]")
        assert_module_found(recording, "--symdir", ".")

    def test_separate_debug_file(self):
        module = link_module()
        recording = sample_module(module)
        tool("objcopy", "--only-keep-debug", module, "debug")
        tool("strip", "--strip-debug", module)
        move("debug", by_build_id("root/usr/lib/debug", build_id(module), ".debug"))
        move(module, f"root{MODULE}")
        assert_module_found(recording, "--symfs", "root")

    @pytest.mark.parametrize("beside_the_module", [True, False])
    def test_debug_package_without_a_recorded_build_id(self, beside_the_module):
        """perf notes the ids of only those modules in which a sample ends."""
        module = link_module()
        recording = sample_module(module, identified=False)
        tool("objcopy", "--strip-debug", module, "stripped")
        move(module, f"root/usr/lib/debug{MODULE}")
        if beside_the_module:
            move("stripped", f"root{MODULE}")
        assert_module_found(recording, "--symfs", "root")

    def test_debug_package_of_another_build_adds_no_lines(self):
        module = link_module()
        recording = sample_module(module, identified=False)
        tool("strip", "--strip-debug", module)
        move(module, f"root{MODULE}")
        move(link_module("gcc", "-O0"), f"root/usr/lib/debug{MODULE}")
        assert Chains(recording, "--symfs", "root") == {(("handle", "", 0),), (("recover", "", 0),)}

    def test_from_another_build(self):
        recording = sample_module(link_module())
        move(link_module("gcc", "-O0"), f"root{MODULE}")
        chains = Chains(recording, "--symfs", "root")
        assert chains.unnamed and chains.warned_once(MODULE, "has build id")

    def test_cut_short(self):
        module = link_module()
        recording = sample_module(module, MODULE + ".xz")
        tool("xz", module)
        os.truncate(move(module + ".xz", f"root{MODULE}.xz"), 300)
        chains = Chains(recording, "--symfs", "root")
        assert chains.unnamed and chains.warned_once(MODULE, "is damaged")
