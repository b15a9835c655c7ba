"""Which file and offset an address belongs to, and which mapping is a program's main one."""

import pytest

from support import recording as perf
from support.app import APP, PID, profile_of, running_app, stacks, warned
from support.recording import KERNEL_PID, KERNEL_START, Recording

HUGE = 0x200000
MODULE = 0xffffffffc0000000


def frames_at(recording, *addresses):
    for number, address in enumerate(addresses, 1):
        recording.sample(PID, address, period=1 << number)
    weights = stacks(recording, weight="period")
    return [stack.split(";")[1] for number in range(1, len(addresses) + 1)
            for stack, weight in weights.items() if weight >> number & 1]


def test_new_mapping_splits_an_older_one():
    recording = running_app()
    recording.mmap(PID, APP + 0x1000, 0x1000, "/opt/new", 0x7000)
    assert frames_at(recording, *(APP + at for at in (-1, 0xfff, 0x1000, 0x1fff, 0x2000, 0xffff, 0x10000))) == [
        "[unknown]", "app+0xfff", "new+0x7000", "new+0x7fff", "app+0x2000", "app+0xffff", "[unknown]"]


def test_new_mapping_covers_several():
    recording = Recording()
    for number, name in enumerate("abc"):
        recording.mmap(PID, APP + number * 0x1000, 0x1000, f"/opt/{name}", old=True)
    recording.mmap(PID, APP + 0x800, 0x2000, "/opt/new")
    assert frames_at(recording, APP, APP + 0x1000, APP + 0x2800) == ["a+0x0", "new+0x800", "c+0x800"]


def test_empty_mapping_and_mapping_of_a_guest_change_nothing():
    recording = running_app()
    recording.mmap(PID, APP, 0, "/opt/empty")
    recording.add_with_id(1, recording.pack("IIQQQ", PID, PID, APP, 0x1000, 0) + perf.text("/g"), perf.GUEST_USER)
    assert frames_at(recording, APP) == ["app+0x0"]


def test_mapping_that_perf_gave_up_on():
    recording = running_app()
    recording.mmap(PID, APP, 0x1000, "/opt/partial", misc=1 << 12)
    assert frames_at(recording, APP) == ["app+0x0"]
    assert warned(stacks(recording), "--proc-map-timeout")


def test_kernel_start_of_an_old_perf_is_taken_from_the_offset():
    recording = Recording()
    recording.mmap(KERNEL_PID, 0, KERNEL_START + HUGE, "[kernel.kallsyms]_stext", KERNEL_START + 0x1c8, old=True)
    assert frames_at(recording, KERNEL_START + 0x500, KERNEL_START - 1) == ["[kernel.kallsyms]+0x500", "[unknown]"]
    mapping, = profile_of(recording).mappings[-1:]
    assert (mapping.start, mapping.limit, mapping.offset) == (KERNEL_START, KERNEL_START + HUGE, KERNEL_START + 0x1c8)


def test_module_loaded_after_a_process_began():
    recording = running_app()
    recording.mmap(KERNEL_PID, MODULE, 0x1000, "/lib/modules/ext4.ko")
    assert frames_at(recording, MODULE + 0x20) == ["ext4.ko+0x20"]


def test_bpf_program_is_mapped_while_it_is_loaded():
    recording = running_app()
    for name, removed in ("bpf_prog_a", False), ("bpf_prog_a", True), ("bpf_prog_b", False):
        recording.ksymbol(MODULE, 0x80, name, removed)
        recording.sample(PID, MODULE + 4)
    assert stacks(recording) == {"app;bpf_prog_a+0x4": 1, "app;[unknown]": 1, "app;bpf_prog_b+0x4": 1}


@pytest.mark.parametrize("name", ["//anon", "/anon_hugepage (deleted)", "/mnt/huge/app.buildid_1a"])
@pytest.mark.parametrize("parts", ["HF", "FHF", "FHHF"])
def test_text_copied_to_huge_pages_belongs_to_its_file(name, parts):
    recording, starts = Recording(), [8 * HUGE + number * HUGE for number in range(len(parts))]
    for start, part in zip(starts, parts):
        path, offset = ("/opt/app", start - starts[0]) if part == "F" else (name, 0)
        recording.mmap(PID, start, HUGE, path, offset, time=0)
    assert frames_at(recording, *starts) == [f"app+{start - starts[0]:#x}" for start in starts]


def test_anonymous_code_next_to_a_file_is_not_taken_for_it():
    recording = Recording()
    recording.mmap(PID, HUGE, HUGE, "/opt/a", time=0)
    recording.mmap(PID, 2 * HUGE, HUGE, "//anon", time=0)
    recording.mmap(PID, 3 * HUGE, HUGE, "/opt/b", 0x1000, time=0)
    assert frames_at(recording, 2 * HUGE) == ["[anon]+0x400000"]


def main_of(*mappings):
    recording = Recording()
    for start, path in mappings:
        recording.mmap(PID, start, 0x1000, path)
    recording.sample(PID, mappings[0][0])
    return profile_of(recording).mappings[0].path


@pytest.mark.parametrize("path", ["/lib/a.so", "/lib/a.so.6", "/lib/a.so (deleted)", "[vdso]", "//anon", "/memfd:jit",
                                  "/jdk/classes.jsa"])
def test_main_mapping_is_the_first_that_could_be_a_program(path):
    assert main_of((0x1000, path), (0x3000, "/opt/app"), (0x5000, "/opt/plugin")) == "/opt/app"


@pytest.mark.parametrize("start", [0x400000, 0x8048000])
def test_program_at_a_fixed_address_is_always_main(start):
    assert main_of((0x1000, "/opt/loader"), (start, "/opt/app")) == "/opt/app"


def test_profile_is_about_the_busiest_program():
    recording = running_app()
    recording.sample(PID, APP)
    recording.comm(PID, "next", exec=True)
    recording.mmap(PID, APP, 0x1000, "/opt/next")
    recording.sample(PID, APP)
    recording.sample(PID, APP)
    assert profile_of(recording).mappings[0].path == "/opt/next"
