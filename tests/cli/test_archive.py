"""An archive gives the same bytes as its recording did, once the originals have gone."""

import gzip
import json
import os
import platform
import shutil
import zipfile
from pathlib import Path

import pytest

from support import lines, simpleperf, snapshots
from support import recording as perf
from support.app import PID, STACK, sampled_app, stacks, warned
from support.archive import packed, side_files, zipped
from support.jitdump import CODE, without_frame_pointers
from support.linked import leaves, link
from support.recording import KERNEL_PID, KERNEL_START, Recording
from support.tools import folded, perf_record, stackmill, tool
from test_elf_names import vdso  # noqa: F401
from test_kernel_image import sample_kernel
from test_kernel_names import MODULE, kernel_recording, saved
from test_reader import threads_folder

CONVERT = "convert", "-o", "-"
FOLDED = *CONVERT, "--to", "folded"
COMMANDS = [
    CONVERT, FOLDED, (*CONVERT, "--to", "firefox"), (*CONVERT, "--symbols", "functions", "-j1"), ("top",),
    ("info", "--json"), ("query", "select * from stack_profile_symbol"), ("rewrite", "-o", "-"),
    ("rewrite", "--unwind", "-o", "-"), ("annotate", "--asm", "--source-dir", "../sources")]


@pytest.fixture(autouse=True)
def first_machine(scratch, monkeypatch):
    """All that a test makes is in here, perf's cache too."""
    (scratch / "sources").mkdir()
    (scratch / "here").mkdir()
    monkeypatch.chdir(scratch / "here")
    monkeypatch.setenv("HOME", str(scratch / "here"))


def travel(*archives):
    """Only the archives arrive."""
    here = Path.cwd()
    there = here.with_name("there")
    there.mkdir()
    for archive in archives:
        shutil.move(archive, there)
    os.chdir(there)
    shutil.rmtree(here)


def as_file(recording, path="perf.data"):
    Path(path).write_bytes(recording.as_file())
    return path


def assert_same(path, *flags, commands=(CONVERT, FOLDED), expect):
    """Gives the names of the side files. The archive takes the recording's name, which some outputs show."""
    def outputs(*flags):
        return [stackmill(command[0], path, *command[1:], *flags).stdout for command in commands]
    before = outputs(*flags)
    assert all(name.encode() in before[1] for name in expect)
    travel(packed(path, *flags))
    os.rename("packed.zip", path)
    assert outputs() == before
    return side_files(path)


def test_every_command_with_stack_copies():
    snapshots.build("-g")
    shutil.copytree(snapshots.SOURCES, "../sources", dirs_exist_ok=True)
    files = assert_same(as_file(snapshots.run().recording()), commands=COMMANDS, expect=["_start;", ";main;"])
    assert {"app", "libc.so.6"} <= files and not any(name.startswith("ld-") for name in files)


def test_real_recording_with_the_running_kernel():
    link("#include <unistd.h>\nint main(void) { for (int i = 0; i < 300000; i++) getppid(); }", "-g")
    perf_record("--call-graph", "dwarf,2048", "--no-buildid-cache", "--", "./app")
    assert "app" in assert_same("perf.data", expect=[";main;"])


def test_debug_link_and_dwz():
    path = as_file(lines.sample_both(lines.build()))
    shutil.copy("app", "twin")
    tool("dwz", "-m", "shared.dwz", "app", "twin")
    lines.separate("app", "app.debug")
    tool("objcopy", "--add-gnu-debuglink=app.debug", "app")
    assert assert_same(path, expect=["outer;middle;leaf"]) == {"app", "app.debug", "shared.dwz"}


def test_only_the_dwo_files_that_samples_need():
    path = as_file(lines.sample_functions(lines.build("gcc", "-gsplit-dwarf"), "outer"))
    assert assert_same(path, expect=["outer;middle;leaf"]) == {"app", "app-chain.c.dwo"}


def test_dwp():
    path = as_file(lines.sample_both(lines.build("gcc", "-gsplit-dwarf", "-gdwarf-4")))
    tool("dwp", "-o", "app.dwp", "app-chain.c.dwo", "app-second.c.dwo")
    assert assert_same(path, expect=["outer;middle;leaf"]) == {"app", "app.dwp"}


def test_symbols_functions_leaves_debug_files_out():
    recording = lines.sample_both(lines.build("gcc", "-gsplit-dwarf"))
    assert side_files(packed(recording, "--symbols", "functions")) == {"app"}


def test_library_in_an_apk():
    app = link("int main(void) { return 0; }")
    Path("base.apk").write_bytes(zipped({"lib/libx.so": Path("app").read_bytes()}, zipfile.ZIP_DEFLATED))
    assert_same(as_file(app.recording("main", path=f"{os.getcwd()}/base.apk!/lib/libx.so")), expect=[";main"])


@pytest.mark.parametrize("flags", [("--symdir", "root"), ("--symfs", "root")], ids=["symdir", "symfs"])
def test_flags_are_not_needed_again(flags):
    app = link("int main(void) { return 0; }", output="root/opt/app")
    path = as_file(app.recording("main", path="/opt/app", build_id=None))
    assert_same(path, *flags, "--build-id", f"/opt/app={app.build_id}", expect=[";main"])


def test_only_the_file_that_ran_names_a_reused_path():
    old = link("int old(void) { return 1; } int main(void) { return 0; }", "-Wl,--build-id=none", output="was")
    new = link("int new(void) { return 1; } int main(void) { return 0; }", "-Wl,--build-id=none")
    recording = old.recording("old", path=new.path, inode=old.inode, pid=1 << 23)
    path = as_file(new.recording("new", recording=recording, inode=new.inode, pid=2 << 23))
    assert_same(path, expect=[";new 1", ";app+0x"])


def test_vdso(vdso):  # noqa: F811
    (image, function), recording = vdso, Recording()
    recording.describe(perf.OSRELEASE, platform.release())
    path = as_file(image.recording(function, recording=recording, path="[vdso]", build_id=None))
    assert "_vdso_" in assert_same(path, expect=["clock_getres"])


def test_kernel_and_module():
    recording = kernel_recording(0x100, start=KERNEL_START + 0x200000)
    recording.mmap(KERNEL_PID, MODULE, 0x1000, "[snd_pcm]")
    recording.sample(0, MODULE + 0x44)
    assert assert_same(as_file(recording), "--kallsyms", saved(), expect=["schedule", "pcm_write"]) == {"kallsyms"}


def test_vmlinux():
    assert assert_same(as_file(sample_kernel()), "--vmlinux", "vmlinux", expect=["handle;leaf"]) == {"vmlinux"}


def test_perf_map():
    saved(f"{CODE:x} 100 hot\n".encode(), "root/tmp/perf-7.map")
    recording = Recording()
    recording.mmap(7, CODE, 0x1000, "//anon", CODE)
    recording.sample(7, CODE)
    assert assert_same(as_file(recording), "--symfs", "root", expect=[";hot"]) == {"perf-7.map"}


def test_jitdump_names_unwinds_and_disassembles():
    path = as_file(without_frame_pointers())
    assert_same(path, commands=[CONVERT, FOLDED, COMMANDS[-1]], expect=["root;middle;leaf"])


def java_stack():
    recording = simpleperf.app()
    recording.stack("work", "DoCall", "a.b.c")
    return recording


@pytest.mark.parametrize("make, name", [
    (java_stack, b"work"), (lambda: link("int main(void) { return 0; }").recording("main"), b"main")])
def test_report_sample(make, name):
    def report(path):
        return stackmill("report-sample", "--show-callchain", "--remove-gaps", 0, "-i", path).stdout
    before = report(as_file(make()))
    travel(packed("perf.data"))
    assert name in before and report("packed.zip") == before


def test_threads_folder():
    assert stacks(packed(threads_folder())) == {STACK: 3}


def test_what_was_cut_short_stays_so():
    (threads_folder() / "data.1").unlink()
    assert warned(stacks(packed("perf.data")), "data.1 is missing")
    cut = gzip.compress(sampled_app().as_pipe())[:-4]
    assert warned(stacks(packed(cut)), "cut short")
    stackmill("archive", cut, "--strict", "-o", "refused.zip", status=1)
    assert not Path("refused.zip").exists()


def test_merging_with_archives_and_recordings():
    program = lines.build("gcc", "-gsplit-dwarf")
    paths = [as_file(lines.sample_functions(program, name), name) for name in ("outer", "second")]
    kernels = [as_file(kernel_recording(0x100, start=KERNEL_START + (n << 21)), f"boot{n}") for n in (1, 2)]
    expected = stackmill(*CONVERT, *paths, *kernels, "--kallsyms", saved()).stdout
    archives = [packed(path, "--kallsyms", "kallsyms", output=path + ".zip") for path in paths + kernels]
    for inputs in (archives[0], paths[1]), (paths[1], archives[0]):
        assert stackmill(*CONVERT, *inputs, *archives[2:]).stdout == expected
    travel(*archives)
    assert stackmill(*CONVERT, *archives[::-1]).stdout == expected


def test_it_is_a_plain_zip_of_zstd_files_and_the_same_each_time():
    recording = lines.sample_both(lines.build())
    done = stackmill("archive", as_file(recording), "-o", "one.zip", "-j1")
    assert "the recording and 1 other file," in done.stderr
    assert stackmill("archive", "-o", "-", "-j4", env={**os.environ, "TZ": "NZ"}).stdout == Path("one.zip").read_bytes()
    zipfile.ZipFile("one.zip").extractall("out")
    tool("zstd", "-d", "out/recording/0000-perf.data.zst", "out/files/0000-app.zst")
    assert Path("out/recording/0000-perf.data").read_bytes() == recording.as_file()
    assert Path("out/files/0000-app").read_bytes() == Path("app").read_bytes()


def test_however_it_was_saved():
    app = link("int main(void) { return 0; }")
    data = Path(packed("-", input=app.recording("main").as_pipe())).read_bytes()
    travel()
    Path("again.zip").write_bytes(data)
    with zipfile.ZipFile("again.zip") as opened:
        rezipped = zipped({name: opened.read(name) for name in opened.namelist()[::-1]}, zipfile.ZIP_DEFLATED)
    assert leaves(gzip.compress(data)) == leaves(rezipped) == leaves("-", input=data) == {"main"}


def test_what_is_missing_is_said_when_packing():
    assert warned(stackmill("archive", sampled_app(), "-o", "packed.zip"), "/opt/app", "not found")
    assert not side_files("packed.zip") and sum(folded("packed.zip", "--pid", PID).values()) == 1
    assert json.loads(stackmill("info", "packed.zip", "--json").stdout)


def test_only_recordings_are_packed():
    assert "only a recording" in stackmill("archive", b"main;work 3\n", "-o", "x", status=1).stderr
    assert "an archive already" in stackmill("archive", packed(sampled_app()), "-o", "x", status=1).stderr
    assert "-o must" in stackmill("archive", sampled_app(), status=2).stderr
    assert "--pid" in stackmill("archive", sampled_app(), "-o", "x", "--pid", "7", status=2).stderr
    assert not Path("x").exists()
