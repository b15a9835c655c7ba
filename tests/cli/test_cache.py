"""The cache of indexes changes no output, whatever state it is in."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.lines import (CHAIN, ONLY_OUTER, Chains, assert_whole, build, build_id, make_large, move, overwrite,
                           sample_both, sample_functions, section, separate)
from support.seeds import keep_seeds
from support.tools import STACKMILL, stackmill, tool

CACHE = Path(".cache/stackmill")


def large(*command, **options):
    return make_large(build(*command, **options))


def entry_of(program):
    return CACHE / f"{build_id(program)}.lines"


def output(recording, *options, **more):
    done = stackmill("convert", "-q", recording, "-o", "-", *options, **more)
    return done.stdout, done.stderr


def blind(program):
    """Wrecks the DWARF but keeps the file's size and time, so that only a cache can give its lines."""
    before, part = os.stat(program), section(program, ".debug_info")
    overwrite(program, part.start + 24, b"\xee" * (part.stop - part.start - 24))  # past a header of compression
    os.utime(program, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("command", ["gcc", "gcc -gz", "clang -gsplit-dwarf", "aarch64-linux-gnu-gcc"])
def test_serves_other_addresses_with_the_same_bytes(command):
    program = large(*command.split())
    first, second = sample_functions(program, "second"), sample_both(program)
    expected = [output(recording, "--no-cache") for recording in (first, second)]
    assert not CACHE.exists()
    assert output(first) == expected[0]
    keep_seeds([entry_of(program)])
    blind(program)
    assert output(second, "-j", 1) == output(second, "-j", 4) == expected[1]
    assert CHAIN in Chains(second) and CHAIN not in Chains(second, "--no-cache")


def test_index_does_not_depend_on_threads():
    program, indexes = large("gcc", "-gz"), set()
    for threads in 1, 4:
        stackmill("cache", "fill", program, "-j", threads)
        indexes.add(entry_of(program).read_bytes())
        stackmill("cache", "clear")
    assert len(indexes) == 1


def test_what_is_not_kept():
    assert_whole(sample_both(build()))
    assert_whole(sample_both(large("gcc", "-Wl,--build-id=none")))
    output(sample_both(large()), "--symbols", "functions")
    assert not CACHE.exists()


def test_folder_follows_the_environment(monkeypatch):
    recording = sample_both(large())
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("a/b"))
    output(recording)
    assert len(os.listdir("a/b/stackmill")) == 1 and not CACHE.exists()
    assert os.stat("a/b/stackmill").st_mode & 0o777 == 0o700
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    output(recording)
    assert CACHE.exists() and not Path("relative").exists()


class TestTrouble:
    @pytest.fixture(autouse=True)
    def cached(self, scratch):
        self.program = large()
        self.recording = sample_both(self.program).as_file()
        self.expected = output(self.recording)
        self.entry = entry_of(self.program)
        self.intact = self.entry.read_bytes()

    def assert_mended(self):
        assert output(self.recording) == self.expected
        assert self.entry.read_bytes() == self.intact

    def test_any_byte_changed(self):
        size = len(self.intact)
        for offset in *range(0, 72, 8), *range(1090, size, 23), size - 1:
            overwrite(self.entry, offset, bytes([self.intact[offset] ^ 1]))
            self.assert_mended()

    def test_cut_or_extended(self):
        for content in b"", self.intact[:100], self.intact[:-1], self.intact + b"\0":
            self.entry.write_bytes(content)
            self.assert_mended()

    def test_fifo_or_link_in_its_place(self):
        self.entry.unlink()
        os.mkfifo(self.entry)
        self.assert_mended()
        self.entry.unlink()
        Path("precious").write_text("kept")
        self.entry.symlink_to(Path("precious").resolve())
        self.assert_mended()
        assert Path("precious").read_text() == "kept"

    def test_entry_of_another_binary(self):
        other = large("gcc", "-O1", output="other")
        stackmill("cache", "fill", other)
        shutil.copy(entry_of(other), self.entry)
        self.assert_mended()

    def test_no_folder_can_be_made(self):
        shutil.rmtree(".cache")
        Path(".cache").write_text("")
        assert output(self.recording) == self.expected
        assert "cannot write" in stackmill("cache", "fill", self.program, status=1).stderr

    def test_full_disk(self):
        self.entry.unlink()
        assert output(self.recording, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))) \
            == self.expected
        assert not os.listdir(CACHE)

    def test_runs_that_race(self):
        Path("perf.data").write_bytes(self.recording)
        expected = output("perf.data")[0]
        self.entry.unlink()
        runs = [subprocess.Popen([STACKMILL, "convert", "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
                for _ in range(6)]
        assert {run.communicate()[0] for run in runs} == {expected}
        assert os.listdir(CACHE) == [self.entry.name] and self.entry.read_bytes() == self.intact


class TestFilesChange:
    def test_better_debug_file_of_the_same_build(self):
        same_id = "-Wl,--build-id=0x" + "ab" * 20
        separate(large("gcc", same_id), "better/app.debug")
        program = build("gcc", same_id, "-gsplit-dwarf")
        recording = sample_both(program)
        separate(make_large(program), "poorer/app.debug")
        os.remove("app-chain.c.dwo")
        assert CHAIN not in Chains(recording, "--symdir", "poorer")
        assert_whole(recording, "--symdir", "better")
        assert "better/app.debug" in stackmill("cache", "list").stdout.decode()

    def test_debug_file_is_gone(self):
        program = large()
        recording = sample_functions(program)
        assert CHAIN in Chains(recording)
        tool("strip", "--strip-debug", program)
        assert Chains(recording) == ONLY_OUTER

    def test_dwo_file_comes_and_goes(self):
        program = large("gcc", "-gsplit-dwarf")
        recording = sample_both(program)
        move("app-chain.c.dwo", "symbols/app-chain.c.dwo")
        without, whole = output(recording, "--no-cache"), output(recording, "--no-cache", "--symdir", "symbols")
        assert output(recording) == output(recording) == without != whole
        assert output(recording, "--symdir", "symbols") == whole
        assert "indexed already" in stackmill("cache", "fill", program, "--symdir", "symbols").stderr
        assert "is indexed" in stackmill("cache", "fill", program).stderr
        assert output(recording) == without

    def test_package_appears(self):
        recording = sample_both(large("gcc", "-gsplit-dwarf", "-gdwarf-4"))
        tool("dwp", "-o", "later", "app-chain.c.dwo", "app-second.c.dwo")
        os.remove("app-chain.c.dwo")
        assert CHAIN not in Chains(recording)
        move("later", "app.dwp")
        assert_whole(recording)


class TestSize:
    def test_least_recently_used_goes(self, monkeypatch):
        a, b, c = (large("gcc", f"-Wl,--build-id=0x{name * 40}", output=name) for name in "abc")
        stackmill("cache", "fill", a, b)
        for age, program in enumerate([a, b]):
            os.utime(entry_of(program), (age, age))
        abandoned, unfinished, foreign = (CACHE / name for name in (".stackmill-1-0.tmp", ".stackmill-2-0.tmp", "note"))
        for path in abandoned, unfinished, foreign:
            path.write_text("text")
        os.utime(abandoned, (0, 0))
        monkeypatch.setenv("STACKMILL_CACHE_SIZE", str(entry_of(a).stat().st_size * 5 // 2))
        for program in a, c:
            output(sample_both(program))
        assert set(CACHE.iterdir()) == {entry_of(a), entry_of(c), unfinished, foreign}
        stackmill("cache", "clear")
        assert set(CACHE.iterdir()) == {foreign}

    @pytest.mark.parametrize("size, complaint", [("0", "is 0"), ("1K", "may hold 1024")])
    def test_no_room(self, monkeypatch, size, complaint):
        monkeypatch.setenv("STACKMILL_CACHE_SIZE", size)
        assert_whole(sample_both(large()))
        assert complaint in stackmill("cache", "fill", "app", status=1).stderr
        assert not list(CACHE.glob("*"))

    @pytest.mark.parametrize("size", ["lots", "-1", "2GB", "99999999999T"])
    def test_bad_size(self, monkeypatch, size):
        monkeypatch.setenv("STACKMILL_CACHE_SIZE", size)
        assert "STACKMILL_CACHE_SIZE" in stackmill("cache", "list").warnings[0]


class TestCommand:
    def test_fill_list_and_clear(self):
        program = large()
        recording, debug_file = sample_both(program), separate(program, "symbols/line\nbreak")
        assert "is empty" in stackmill("cache", "list").stderr
        assert "has no DWARF" in stackmill("cache", "fill", "app", status=1).stderr
        assert "is indexed" in stackmill("cache", "fill", "app", "--symdir", "symbols").stderr
        assert "indexed already" in stackmill("cache", "fill", debug_file).stderr
        _, row = stackmill("cache", "list").stdout.decode().splitlines()
        assert row.startswith(build_id(program)) and row.endswith("symbols/line\\x0abreak")
        blind(debug_file)
        assert_whole(recording, "--symdir", "symbols")
        stackmill("cache", "clear")
        assert not stackmill("cache", "list").stdout

    def test_fill_mends_a_damaged_entry(self):
        program = large()
        stackmill("cache", "fill", program)
        overwrite(entry_of(program), entry_of(program).stat().st_size - 2, b"?")
        assert "is indexed" in stackmill("cache", "fill", program).stderr

    def test_files_that_get_no_index(self):
        assert "too small" in stackmill("cache", "fill", build()).stderr
        Path("text").write_text("words")
        said = stackmill("cache", "fill", "-k", "absent", "text", large("gcc", "-Wl,--build-id=none"), status=1).stderr
        assert all(phrase in said for phrase in ("absent: cannot open", "not an ELF file", "has no build id"))

    @pytest.mark.parametrize("words", [[], ["purge"], ["fill"], ["clear", "app"]])
    def test_wrong_usage(self, words):
        assert "stackmill cache --help" in stackmill("cache", *words, status=2).stderr
