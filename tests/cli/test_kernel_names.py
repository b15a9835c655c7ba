"""Names for the kernel, its modules and BPF programs."""

import gzip
import platform
from pathlib import Path

import pytest

from support import recording as perf
from support.app import warned
from support.linked import leaves
from support.recording import KERNEL_PID, KERNEL_START, Recording
from support.tools import unavailable

MODULE = 0xffffffffc0010000
BUILD_ID = "1a" * 20
KALLSYMS = """\
0000000000000000 A fixed_percpu_data
ffffffff81000000 T _text
ffffffff81000100 T schedule
ffffffff81000200 t __do_sys_read
ffffffff81000200 T sys_read
ffffffff81000300 W arch_idle
ffffffff81000400 T _etext
ffffffff81000500 D jiffies
ffffffffc0010000 t pcm_open\t[snd_pcm]
ffffffffc0010040 t pcm_write\t[snd_pcm]
"""


def kernel_recording(*offsets, start=KERNEL_START, length=0x1000000, release="2.6.0-other", build_id=BUILD_ID):
    recording = Recording()
    recording.describe(perf.OSRELEASE, release)
    recording.kernel(start, length, build_id=build_id)
    for offset in offsets:
        recording.sample(0, start + offset)
    return recording


def saved(content=KALLSYMS.encode(), path="kallsyms"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    return path


@pytest.mark.parametrize("shift", [0, 0x1e00000], ids=["same-boot", "shifted-for-KASLR"])
def test_given_kallsyms(shift):
    recording = kernel_recording(0x1ff, 0x200, 0x310, 0x510, start=KERNEL_START + shift)
    assert leaves(recording, "--kallsyms", saved()) == {"schedule", "sys_read", "arch_idle", "[kernel.kallsyms]+0x510"}


@pytest.mark.parametrize("content", [
    KALLSYMS.replace("\n", "\r\n").encode(), KALLSYMS.split("\n", 1)[1].encode("utf-8-sig"), KALLSYMS.strip().encode(),
    KALLSYMS.replace("\t", "    ").encode(), "\n\n".join(KALLSYMS.splitlines()[::-1]).encode(),
    gzip.compress(KALLSYMS.encode(), mtime=0), KALLSYMS.replace("\n", "\r").encode(),
], ids=["crlf", "byte-order-mark", "no-last-newline", "spaces", "unsorted", "gzip", "cr"])
def test_kallsyms_however_it_was_saved(content):
    recording = kernel_recording(0x100, start=KERNEL_START + 0x200000)
    recording.mmap(KERNEL_PID, MODULE, 0x1000, "[snd_pcm]")
    recording.sample(0, MODULE + 0x44)
    assert leaves(recording, "--kallsyms", saved(content)) == {"schedule", "pcm_write"}


@pytest.mark.parametrize("path, arguments", [
    (f".debug/.build-id/1a/{BUILD_ID[2:]}/kallsyms", []), ("rootfs/proc/kallsyms", ["--symfs", "rootfs"]),
], ids=["perfs-cache", "symfs"])
def test_kallsyms_is_found(path, arguments):
    saved(path=path)
    assert leaves(kernel_recording(0x100), *arguments) == {"schedule"}


def test_kallsyms_copied_without_root():
    hidden = "".join("0" * 16 + line[16:] for line in KALLSYMS.splitlines(keepends=True))
    names = leaves(kernel_recording(0x100), "--kallsyms", saved(hidden.encode()))
    assert names == {"[kernel.kallsyms]+0x100"} and warned(names, "root")


@pytest.mark.parametrize("path", ["[snd_pcm]", "/lib/modules/6.1/snd-pcm.ko", "/lib/modules/6.1/snd-pcm.ko.xz"])
@pytest.mark.parametrize("start", [MODULE, MODULE + 0x70000], ids=["same-boot", "another-boot"])
def test_module(path, start):
    recording = kernel_recording()
    recording.mmap(KERNEL_PID, start, 0x1000, path)
    recording.sample(0, start + 0x44)
    assert leaves(recording, "--kallsyms", saved()) == {"pcm_write"}


def test_module_does_not_take_the_names_of_another_at_its_address():
    recording = kernel_recording()
    recording.mmap(KERNEL_PID, MODULE, 0x1000, "/lib/modules/ext4.ko")
    recording.sample(0, MODULE + 0x44)
    names = leaves(recording, "--kallsyms", saved())
    assert names == {"ext4.ko+0x44"} and warned(names, "ext4")


def test_bpf_program_is_named_by_its_record():
    recording = kernel_recording()
    recording.ksymbol(MODULE, 0x80, "bpf_prog_1a2b_filter")
    recording.sample(0, MODULE + 4)
    assert leaves(recording) == {"bpf_prog_1a2b_filter"}


@pytest.mark.parametrize("identity", [{}, {"build_id": None}, {"release": platform.release()}],
                         ids=["another-kernel", "another-release", "another-build"])
def test_this_machines_kallsyms_is_not_used_for_another_kernel(identity):
    names = leaves(kernel_recording(0x10000, **identity))
    assert names == {"[kernel.kallsyms]+0x10000"} and warned(names, "kernel", "unnamed")


def test_this_machines_kallsyms_serves_another_boot_of_its_kernel():
    lines = (line.split() for line in Path("/proc/kallsyms").read_text().splitlines())
    live = {words[2]: int(words[0], 16) for words in lines}
    if not live.get("_text"):
        unavailable("kernel addresses are hidden; see kernel.kptr_restrict")
    recording = kernel_recording(live["schedule"] - live["_text"] + 1, start=live["_text"] - 0x400000,
                                 length=live["_etext"] - live["_text"], release=platform.release(), build_id=None)
    assert leaves(recording) == {"schedule"}
