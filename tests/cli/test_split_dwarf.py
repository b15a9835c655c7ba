"""DWARF that lies in .dwo files, in a .dwp package, or in the object files themselves."""

import os
import shutil
from pathlib import Path

import pytest

from support.lines import (CHAIN, SECOND, SOURCES, Chains, assert_whole, build, frame, marked, move, overwrite,
                           sample_both, sample_functions, section, separate)
from support.seeds import keep_seeds
from support.tools import tool

DWO_FILES = "app-chain.c.dwo", "app-second.c.dwo"
OUTER_WITH_THE_LINE_OF_LEAF = (("outer", "leaf.h", marked("leaf.h", "leaf")),)


def pack(packer="dwp"):
    tool(packer, "-o", "app.dwp", *DWO_FILES)
    for name in DWO_FILES:
        os.remove(name)


@pytest.fixture
def recording():
    return sample_both(build("gcc", "-gsplit-dwarf", "-gdwarf-4"))


def assert_only_the_skeleton_serves(recording):
    chains = Chains(recording)
    assert OUTER_WITH_THE_LINE_OF_LEAF in chains and CHAIN not in chains
    assert chains.warned_once("app-chain.c.dwo is missing or from another build", "--symdir")
    return chains


class TestDwoFiles:
    def test_moved_with_the_program(self, recording):
        for name in "app", *DWO_FILES:
            move(name, f"moved/{name}")
        assert_whole(recording, "--symdir", "moved")

    def test_anywhere_in_a_symdir(self, recording):
        move(DWO_FILES[0], f"symbols/b/{DWO_FILES[0]}")
        move(DWO_FILES[1], f"symbols/c/d/{DWO_FILES[1]}")
        Path("symbols/a").mkdir()
        shutil.copy(f"symbols/c/d/{DWO_FILES[1]}", f"symbols/a/{DWO_FILES[0]}")
        assert_whole(recording, "--symdir", "symbols")

    def test_under_symfs(self, recording):
        move(DWO_FILES[0], f"root/{os.getcwd()}/{DWO_FILES[0]}")
        move(DWO_FILES[1], f"root/{DWO_FILES[1]}")
        assert_whole(recording, "--symfs", "root")

    def test_compressed_and_with_a_separate_debug_file(self, recording):
        separate("app", "symbols/app.debug", "--compress-debug-sections")
        for name in DWO_FILES:
            tool("objcopy", "--compress-debug-sections", name)
        assert_whole(recording, "--symdir", "symbols")

    def test_missing(self, recording):
        os.remove(DWO_FILES[0])
        assert SECOND in assert_only_the_skeleton_serves(recording)

    def test_from_another_build(self, recording):
        shutil.copy(DWO_FILES[1], DWO_FILES[0])
        assert SECOND in assert_only_the_skeleton_serves(recording)

    def test_fifo(self, recording):
        os.remove(DWO_FILES[0])
        os.mkfifo(DWO_FILES[0])
        assert SECOND in assert_only_the_skeleton_serves(recording)

    def test_skeleton_that_has_the_inlined_calls(self):
        recording = sample_both(build("clang", "-gsplit-dwarf", "-fsplit-dwarf-inlining"))
        os.remove(DWO_FILES[0])
        assert CHAIN in Chains(recording)

    @pytest.mark.parametrize("version", [4, 5])
    def test_with_type_units(self, version):
        program = build("g++", "-gsplit-dwarf", f"-gdwarf-{version}", "-fdebug-types-section", sources=["scopes.cc"])
        chains = Chains(sample_functions(program, "shapes::outer"))
        assert max(map(len, chains)) == 3 and not chains.warnings


class TestPackages:
    @pytest.mark.parametrize("compiler, version, packer", [
        ("gcc", 4, "dwp"), ("gcc", 4, "llvm-dwp"), ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")])
    def test_beside_the_program(self, compiler, version, packer):
        recording = sample_both(build(compiler, "-gsplit-dwarf", f"-gdwarf-{version}"))
        loose = Chains(recording)
        pack(packer)
        assert assert_whole(recording) == loose

        # The fuzzer takes one file, which is also its own package.
        package, names = Path("app.dwp").read_bytes(), "info.dwo abbrev.dwo str.dwo str_offsets.dwo cu_index".split()
        for name in names:
            Path(name).write_bytes(package[section("app.dwp", f".debug_{name}")])
        tool("objcopy", *(f"--add-section=.debug_{name}={name}" for name in names), "app", "both")
        keep_seeds(["both"])

    def test_rust(self):
        tool("rustc", "-g", "-O", "-Csplit-debuginfo=packed", SOURCES / "chain.rs", "-o", "app")
        assert not list(Path().glob("*.dwo"))
        chains = Chains(sample_functions(Path("app").resolve(), "chain::outer"))
        assert tuple(frame(f"chain::{name}", "chain.rs", name.split("::")[-1])
                     for name in ("shapes::Tile::leaf", "shapes::middle", "outer")) in chains

    @pytest.mark.parametrize("option, place", [("--symdir", "a/b"), ("--symfs", "."), ("--symfs", None)])
    def test_elsewhere(self, recording, option, place):
        pack()
        move("app.dwp", f"symbols/{place or os.getcwd()}/app.dwp")
        assert_only_the_skeleton_serves(recording)
        assert_whole(recording, option, "symbols")

    def test_beside_the_debug_file(self, recording):
        pack()
        separate("app", "symbols/other.debug")
        move("app.dwp", "symbols/other.dwp")
        assert_whole(recording, "--symdir", "symbols")

    def test_from_another_build(self):
        build("gcc", "-gsplit-dwarf", "-gdwarf-4", "-O1")
        pack()
        recording = sample_both(build("gcc", "-gsplit-dwarf", "-gdwarf-4"))
        assert_whole(recording)
        os.remove(DWO_FILES[0])
        assert_only_the_skeleton_serves(recording)

    def test_damaged_table(self, recording):
        pack()
        overwrite("app.dwp", section("app.dwp", ".debug_cu_index").start + 4, b"\xff" * 12)
        assert_only_the_skeleton_serves(recording)


@pytest.mark.parametrize("version", [4, 5])
def test_in_the_object_files(version):
    recording = sample_both(build("clang", "-gsplit-dwarf=single", f"-gdwarf-{version}"))
    assert not list(Path().glob("*.dwo"))
    assert_whole(recording)


def test_gcc_with_lto_loses_only_the_names_of_inlined_functions():
    chains = Chains(sample_functions(build("gcc", "-flto", "-gsplit-dwarf")))
    assert (("[inlined]", *CHAIN[0][1:]), ("[inlined]", *CHAIN[1][1:]), CHAIN[2]) in chains
    assert not chains.warnings
