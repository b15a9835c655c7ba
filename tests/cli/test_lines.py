"""Inline chains, files and lines, from each compiler and in each layout of DWARF."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support.lines import (CHAIN, LEAF, ONLY_OUTER, SECOND, SOURCES, Chains, assert_whole, build, claim_size, frame,
                           marked, move, overwrite, sample_both, sample_functions, section, separate)
from support.tools import folded, stackmill, tool


@pytest.mark.parametrize("version", [2, 3, 4, 5])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_dwarf_versions(compiler, version):
    chains = assert_whole(sample_both(build(compiler, f"-gdwarf-{version}")))
    sources = {line.source for location in chains.profile.locations for line in location.lines}
    assert sources == {os.path.abspath(f"src/{name}") for name in ("leaf.h", "chain.c", "second.c")}


@pytest.mark.parametrize("command", [
    "gcc -O0", "gcc -flto", "gcc -no-pie", "gcc -static", "gcc -gdwarf64", "gcc -g1", "gcc -ffunction-sections",
    "gcc -gz=zlib", "gcc -fuse-ld=gold", "gcc -fuse-ld=mold",
    "clang -O0", "clang -flto -fuse-ld=lld", "clang -gline-tables-only", "clang -ffunction-sections -fuse-ld=lld",
    "gcc -gsplit-dwarf -gdwarf-4", "gcc -gsplit-dwarf -gdwarf-5",
    "clang -gsplit-dwarf -gdwarf-4", "clang -gsplit-dwarf -gdwarf-5",
    "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-gcc -gz -mbig-endian -nostdlib -Wl,-emain", "i686-linux-gnu-gcc -gz",
])
def test_ways_to_build(command):
    assert_whole(sample_both(build(*command.split())))


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(method):
    program = build()
    plain = Chains(sample_both(program))
    size = program.stat().st_size
    tool("objcopy", f"--compress-debug-sections={method}", program)
    assert program.stat().st_size < size
    assert assert_whole(sample_both(program)) == plain


def test_start_lines_and_flags():
    profile = Chains(sample_functions(build())).profile
    starts = {(line.name, line.start_line) for location in profile.locations for line in location.lines}
    assert starts == {("leaf", marked("leaf.h", "leaf-start")), ("middle", marked("chain.c", "middle-start")),
                      ("outer", marked("chain.c", "outer-start"))}
    assert [(mapping.has_functions, mapping.has_lines) for mapping in profile.mappings] == [(True, True)]


def test_inlined_functions_are_frames_of_folded_stacks():
    recording = sample_functions(build())
    assert "app;outer;middle;leaf" in folded(recording)
    assert set(folded(recording, "--symbols", "functions")) == {"app;outer"}


def test_cold_part_keeps_its_symbol():
    assert (LEAF, frame("outer.cold", "chain.c", "cold")) in Chains(sample_functions(build(), "outer.cold"))


def test_dwarf_names_a_function_that_has_no_symbol():
    program = build()
    recording = sample_both(program)
    tool("objcopy", "--strip-symbol=outer", program)
    assert_whole(recording)


def test_unit_without_dwarf_keeps_its_symbols():
    build("gcc", "-g0", output="bare")
    build()
    tool("gcc", "bare-chain.c.o", "app-second.c.o", "-o", "app")
    chains = Chains(sample_both(Path("app").resolve()))
    assert {SECOND} | ONLY_OUTER <= chains and not chains.warnings


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("version", [4, 5])
def test_discarded_code_lends_no_lines(linker, version):
    program = build("gcc", f"-gdwarf-{version}", f"-fuse-ld={linker}", "-ffunction-sections", "-Wl,--gc-sections",
                    sources=["discarded.c"])
    line = marked("discarded.c", "kept")
    chains = Chains(sample_functions(program, "kept"))
    assert (("kept", "discarded.c", line),) in chains
    assert chains <= {(("kept", "discarded.c", near),) for near in (line - 1, line, line + 1)}


@pytest.mark.parametrize("command", ["g++", "g++ -gdwarf-3", "g++ -flto", "g++ -gsplit-dwarf", "clang++"])
def test_cpp_names_are_qualified(command):
    program = build(*command.split(), sources=["scopes.cc"])
    chains = Chains(sample_functions(program, "shapes::outer", "main::Local::run"))
    fill = frame("shapes::Box<int>::fill", "scopes.cc", "leaf")
    assert (fill, frame("shapes::(anonymous namespace)::Hidden::pass", "scopes.cc", "middle"),
            frame("shapes::outer", "scopes.cc", "outer")) in chains
    assert (fill, frame("main::Local::run", "scopes.cc", "local")) in chains


@pytest.mark.parametrize("flags", [[], ["-Csplit-debuginfo=unpacked"]])
def test_rust(flags):
    tool("rustc", "-g", "-O", *flags, SOURCES / "chain.rs", "-o", "app")
    chains = Chains(sample_functions(Path("app").resolve(), "chain::outer"))
    assert (frame("chain::shapes::Tile::leaf", "chain.rs", "leaf"),
            frame("chain::shapes::middle", "chain.rs", "middle"), frame("chain::outer", "chain.rs", "outer")) in chains


def test_go():
    tool("go", "build", "-o", "app", SOURCES / "chain.go")
    chains = Chains(sample_functions(Path("app").resolve(), "main.outer"))
    assert tuple(frame(f"main.{name}", "chain.go", name) for name in ("leaf", "middle", "outer")) in chains


class TestDwz:
    @staticmethod
    def share(*flags, name="shared.dwz"):
        """Leaves in `name` what two copies of the program have in common."""
        recording = sample_both(build())
        shutil.copy("app", "twin")
        tool("dwz", *flags, "-m", name, "app", "twin")
        return recording

    @staticmethod
    def assert_no_lines(recording, *phrases):
        chains = Chains(recording)
        assert chains == ONLY_OUTER | {(("second", "", 0),)}
        assert chains.warned_once("have no lines", *phrases)

    def test_relative_path(self):
        assert_whole(self.share())

    def test_absolute_path_and_compressed(self):
        recording = self.share(name=os.path.abspath("shared.dwz"))
        for name in "app", "shared.dwz":
            tool("objcopy", "--compress-debug-sections", name)
        assert_whole(recording)

    def test_file_of_strings_alone(self):
        recording = sample_both(build())
        Path("twin.c").write_text("long middle(long value) { return value; }")
        tool("gcc", "-g", "-shared", "twin.c", "-o", "twin")
        tool("dwz", "-m", "shared.dwz", "app", "twin")
        assert ".debug_info" not in tool("readelf", "-SW", "shared.dwz")
        assert_whole(recording)

    def test_found_by_build_id(self):
        recording = self.share()
        move("shared.dwz", "symbols/any-name")
        self.assert_no_lines(recording, "dwz file", "--symdir")
        assert_whole(recording, "--symdir", "symbols")

    def test_from_another_build(self):
        recording = self.share()
        overwrite("shared.dwz", section("shared.dwz", ".note.gnu.build-id").stop - 4, b"else")
        self.assert_no_lines(recording, "shared.dwz has build id")

    def test_fifo(self):
        recording = self.share()
        os.remove("shared.dwz")
        os.mkfifo("shared.dwz")
        self.assert_no_lines(recording, "dwz file")

    def test_supplementary_file_of_dwarf_5(self):
        recording = self.share("--dwarf-5")
        assert_whole(recording)
        move("shared.dwz", "symbols/any-name")
        self.assert_no_lines(recording, "dwz file", "--symdir")
        assert_whole(recording, "--symdir", "symbols")

    def test_supplementary_file_from_another_build(self):
        recording = self.share("--dwarf-5")
        overwrite("shared.dwz", section("shared.dwz", ".debug_sup").stop - 4, b"else")
        self.assert_no_lines(recording, "shared.dwz has build id")

    @pytest.mark.parametrize("flags", [[], ["--dwarf-5"]])
    def test_cpp_scopes_in_the_shared_file(self, flags):
        recording = sample_functions(build("g++", sources=["scopes.cc"]), "shapes::outer")
        before = Chains(recording)
        shutil.copy("app", "twin")
        tool("dwz", *flags, "-m", "shared.dwz", "app", "twin")
        assert Chains(recording) == before and max(map(len, before)) == 3


class TestDamage:
    @staticmethod
    def assert_only_lines_lost(recording):
        chains = Chains(recording)
        assert chains == ONLY_OUTER
        assert chains.warned_once("have no lines", "is damaged")

    @pytest.mark.parametrize("name", [".debug_info", ".debug_abbrev", ".debug_line"])
    def test_overwritten_section(self, name):
        program = build()
        recording, part = sample_functions(program), section(program, name)
        overwrite(program, part.start, b"\xee" * (part.stop - part.start))
        self.assert_only_lines_lost(recording)

    def test_broken_compression(self):
        program = build("gcc", "-gz")
        recording = sample_functions(program)
        overwrite(program, section(program, ".debug_info").start + 60, b"garbage")
        self.assert_only_lines_lost(recording)

    @pytest.mark.parametrize("size", [1, 100000, 2**63])
    def test_false_size(self, size):
        program = build("gcc", "-gz")
        recording = sample_functions(program)
        claim_size(program, ".debug_info", size)
        self.assert_only_lines_lost(recording)

    @pytest.mark.parametrize("compiler, source, function",
                             [("g++", "scopes.cc", "shapes::outer"), ("clang", "chain.c", "outer")])
    def test_random_bytes_never_cost_the_run(self, compiler, source, function):
        program = build(compiler, "-fdebug-prefix-map=" + os.getcwd() + "=.", sources=[source])
        recording, intact = sample_functions(program, function).as_file(), program.read_bytes()
        names = set(re.findall(r"\.debug_\w+", tool("readelf", "-SW", program)))
        parts, dice = [section(program, name) for name in sorted(names)], random.Random(1)
        for _ in range(60):
            program.write_bytes(intact)
            for part in dice.choices(parts, k=3):
                overwrite(program, dice.randrange(part.start, part.stop), dice.randbytes(1))
            chains = Chains(recording)
            assert {chain[-1][0] for chain in chains} == {function} and len(chains.warnings) <= 1


def test_output_does_not_depend_on_threads():
    recording = None
    for number in range(6):
        program = build("gcc", f"-Wl,--build-id=0x{number + 1:040x}", output=f"app{number}")
        recording = sample_functions(program, recording=recording, pid=2**22 + number)
        separate(program, f"symbols/{number}")
    one, many = (stackmill("convert", recording, "--symdir", "symbols", "-j", j, "-o", "-") for j in (1, 6))
    assert one.stdout == many.stdout and not many.warnings
    assert CHAIN in Chains(recording, "--symdir", "symbols")
