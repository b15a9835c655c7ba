"""Nothing in an archive leads outside it, and a bad one gets a clear error.

Where a file must stay out of reach, the test also shows that the bare recording does reach it.
"""

import os
import platform
import shutil
import zipfile
from pathlib import Path

import pytest

from support import lines
from support import recording as perf
from support.app import STACK, sampled_app, stacks, warned
from support.archive import BINARY, JITDUMP, KALLSYMS, MANIFEST, PERF_MAP, Forged, packed, stored, zeros, zipped
from support.jitdump import CODE, jit_recording, reused_address
from support.linked import leaves, link
from support.recording import Recording
from support.tools import folded, stackmill, tool
from test_elf_names import vdso  # noqa: F401
from test_kernel_names import KALLSYMS as SYMBOLS, kernel_recording, saved

MAIN = "int main(void) { return 0; }"


def bare(recording):
    return Forged(recording.as_file()).data()


def with_only(program, recording):
    """An archive whose one side file claims to have been where `program` still is."""
    forged = Forged(recording.as_file())
    return forged.answer(BINARY, program.read_bytes(), str(program), lines.build_id(program)).data()


def has_inlines(*arguments):
    return any("outer;middle;leaf" in stack for stack in folded(*arguments))


def refusal(data):
    return stackmill("convert", data, "-o", "out.pb.gz", status=1).stderr


class TestThisMachineIsOutOfReach:
    def test_recorded_path_and_perfs_cache(self):
        app = link(MAIN)
        recording = app.recording("main")
        saved(app.path.read_bytes(), lines.by_build_id(".debug", app.build_id, "/elf"))
        assert leaves(recording) == {"main"}
        assert leaves(bare(recording)) == {app.placeholder("main")}

    def test_debug_link(self):
        recording = lines.sample_both(program := lines.build())
        lines.separate(program, "app.debug")
        tool("objcopy", "--add-gnu-debuglink=app.debug", program)
        assert has_inlines(recording) and not has_inlines(with_only(program, recording))

    def test_dwz_link(self):
        recording = lines.sample_both(program := lines.build())
        shutil.copy("app", "twin")
        tool("dwz", "-m", Path("shared.dwz").resolve(), "app", "twin")
        assert has_inlines(recording) and not has_inlines(with_only(program, recording))

    @pytest.mark.parametrize("package", [False, True], ids=["dwo", "dwp"])
    def test_split_dwarf(self, package):
        recording = lines.sample_both(program := lines.build("gcc", "-gsplit-dwarf", "-gdwarf-4"))
        if package:
            tool("dwp", "-o", "app.dwp", "app-chain.c.dwo", "app-second.c.dwo")
        archive = with_only(program, recording)
        assert has_inlines(recording) and not has_inlines(archive)
        assert has_inlines(archive, "--symdir", ".")

    def test_jitdump(self):
        reused_address().save()
        recording = jit_recording((3, CODE))
        assert leaves(recording) == {"first"}
        names = leaves(bare(recording))
        assert "first" not in names and warned(names, "not in the archive")

    def test_perf_map(self):
        path, recording = Path(f"/tmp/perf-{os.getpid()}.map"), Recording()
        recording.mmap(os.getpid(), CODE, 0x1000, "//anon", CODE)
        recording.sample(os.getpid(), CODE)
        path.write_text(f"{CODE:x} 100 hot\n")
        try:
            assert leaves(recording) == {"hot"} != leaves(bare(recording))
        finally:
            path.unlink()

    def test_kallsyms_in_perfs_cache(self):
        saved(path=lines.by_build_id(".debug", "1a" * 20, "/kallsyms"))
        assert leaves(kernel_recording(0x100)) == {"schedule"} != leaves(bare(kernel_recording(0x100)))

    def test_vdso(self, vdso):  # noqa: F811
        (image, function), recording = vdso, Recording()
        recording.describe(perf.OSRELEASE, platform.release())
        image.recording(function, recording=recording, path="[vdso]")
        assert leaves(recording).pop().endswith("clock_getres")
        assert leaves(bare(recording)).pop().startswith("[vdso]+")

    @pytest.mark.parametrize("merged", [False, True], ids=["alone", "merged"])
    def test_sources(self, merged):
        def shows_source(*arguments):
            return b"@outer" in stackmill("annotate", *arguments, "--full").stdout
        recording = lines.sample_both(lines.build())
        Path("plain.data").write_bytes(recording.as_file())
        inputs = ["plain.data"] * merged + [packed(recording)]
        assert shows_source(recording) and not shows_source(*inputs) and not shows_source(*inputs[::-1])
        assert shows_source(*inputs, "--source-dir", "src")
        assert shows_source(*inputs, "--source-map", f"{os.getcwd()}=.")

    def test_cache_of_indexes(self):
        recording = lines.sample_both(lines.make_large(lines.build()))
        assert has_inlines(packed(recording)) and not list(Path().glob(".cache/**/*.*"))
        assert has_inlines(recording) and list(Path().glob(".cache/**/*.*"))

    def test_another_input_is_not_named_by_it(self):
        real, fake = (link(f"int {name}(void) {{ return 1; }}" + MAIN, "-Wl,--build-id=0x12345678", output=name)
                      for name in ("real", "fake"))
        recording = real.recording("real")
        forged = Forged(recording.as_file()).answer(BINARY, fake.path.read_bytes(), "fake", real.build_id).data()
        assert folded(forged, recording) == folded(recording, forged) == {"app;real": 1, "app;fake": 1}


class TestTheUsersFolders:
    @pytest.mark.parametrize("flag", ["--symfs", "--symdir"])
    def test_fill_gaps(self, flag):
        recording = link(MAIN, output="root/opt/app").recording("main", path="/opt/app")
        assert leaves(bare(recording), flag, "root") == {"main"}

    @pytest.mark.parametrize("path", ["/../secret/app", "/opt/../../secret/app"])
    def test_cannot_be_left(self, path):
        Path("root/opt").mkdir(parents=True)
        recording = link(MAIN, output="secret/app").recording("main", path=path)
        assert leaves(recording, "--symfs", "root") == {"main"} != leaves(bare(recording), "--symfs", "root")

    def test_do_not_include_those_with_longer_names(self):
        Path("root").mkdir()
        recording = link(MAIN, output="root2/app").recording("main")
        assert leaves(recording) == {"main"} != leaves(bare(recording), "--symdir", Path("root").resolve())

    def test_cannot_be_left_for_a_source(self):
        Path("mine").mkdir()
        Path("secret.c").write_text("the secret\n" * 9)
        recording = link('#line 1 "/../secret.c"\n' + MAIN, "-g").recording("main")
        for flags in ("--source-dir", "mine"), ("--source-map", "/=mine"), ("--symfs", "mine"):
            assert b"the secret" in stackmill("annotate", recording, *flags).stdout
            assert b"the secret" not in stackmill("annotate", packed(recording), *flags).stdout


def test_version_1_by_hand_and_names_that_are_no_paths(scratch, monkeypatch):
    app, dump = link(MAIN), reused_address()
    recording = app.recording("main", recording=kernel_recording(0x100), path="/opt/app")
    recording.mmap(7, 0x9000, 0x1000, "/opt/jit-7.dump")
    recording.sample(7, CODE + 0x800)
    recording.mmap(8, CODE, 0x1000, "//anon", CODE)
    recording.sample(8, CODE)
    forged = Forged(recording.as_file(), member="../escaped")
    forged.answer(BINARY, app.path.read_bytes(), "../escaped", app.build_id, member=f"{scratch}/escaped")
    forged.answer(KALLSYMS, SYMBOLS.encode(), "/dev/zero")
    forged.answer(PERF_MAP, f"{CODE:x} 1 hot".encode(), "", number=8)
    forged.answer(JITDUMP, dump.data, "/dev/zero/\n", path="/opt/jit-7.dump", number=7)
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", "temporary")
    assert leaves(forged.data()) == {"main", "schedule", "hot", "alone"}
    assert not Path("escaped").exists() and not os.listdir("temporary")


def test_members_have_harmless_names():
    recording = link(MAIN, output="..\\..\\é\n:x").recording("main")
    assert "files/0000-.._.._____x.zst" in zipfile.ZipFile(packed(recording)).namelist()


class TestBadArchives:
    RECORDING = sampled_app().as_file()

    def test_the_forgery_itself_is_sound(self):
        assert stacks(Forged(self.RECORDING).data()) == {STACK: 1}

    def test_other_zip(self):
        assert "not one from `stackmill archive`" in refusal(zipped({"perf.data": self.RECORDING}))

    def test_cut_short(self):
        assert "cut short" in refusal(Forged(self.RECORDING).data()[:-30])

    def test_changed_byte(self):
        assert "CRC" in refusal(Forged(self.RECORDING).data().replace(b"/opt/app", b"/opt/apq"))

    def test_later_version(self):
        forged = Forged(self.RECORDING)
        forged.fields[1] = 2
        assert "version 2" in refusal(forged.data())

    @pytest.mark.parametrize("fields", [{1: 0}, {2: None}, {4: b"\x30\x05"}, {5: "no-equals"}, {3: b"\xff"}])
    def test_damaged_manifest(self, fields):
        forged = Forged(self.RECORDING)
        forged.fields.update(fields)
        assert "manifest is damaged" in refusal(forged.data())

    def test_missing_member(self):
        forged = Forged(self.RECORDING)
        forged.members.clear()
        assert "member0 cannot be read" in refusal(forged.data())

    @pytest.mark.parametrize("file", [
        {"size": len(RECORDING) + 1}, {"size": 5}, {"frame": stored(RECORDING)[:-9]}, {"frame": zeros(8 << 30)}])
    def test_wrong_size(self, file):
        assert "does not have the size" in refusal(Forged(self.RECORDING, **file).data())

    def test_bombs(self):
        assert "recording is above the limit" in refusal(Forged(b"", size=8 << 30, frame=zeros(8 << 30)).data())
        forged = Forged(self.RECORDING)
        for number in range(1, 9):
            forged.answer(PERF_MAP, b"", "map", number=number, member="same", size=200 << 20, frame=zeros(200 << 20))
        assert "side files is above the limit" in refusal(forged.data())
        assert "manifest is above the limit" in refusal(zipped({MANIFEST: bytes(17 << 20)}, zipfile.ZIP_DEFLATED))

    def test_only_a_plain_recording_is_inside(self):
        assert "not a recording" in refusal(Forged(Forged(self.RECORDING).data()).data())
        assert "not a recording" in refusal(Forged(b"main;work 1\n").data())
        assert "compressed twice" in refusal(Forged(stored(self.RECORDING)).data())

    def test_binary_that_is_none(self):
        app = link(MAIN)
        forged = Forged(app.recording("main").as_file()).answer(BINARY, b"junk" * 99, "app", app.build_id)
        assert "app: the archive's copy of this file is damaged" in refusal(forged.data())
