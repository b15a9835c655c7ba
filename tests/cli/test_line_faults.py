"""Each allocation fails in turn while DWARF is read, in its several layouts, and while the cache is used."""

import shutil
from pathlib import Path

from support.lines import build, make_large, sample_functions
from support.tools import BUILD, tool


def sweep(recording, threads=1):
    Path("input").write_bytes(recording.as_file())
    Path("kallsyms").write_text("")
    job, allocations, _ = tool(BUILD / "tests/robustness/sweep", "-1", "input", threads, "kallsyms").split()
    assert job == "convert" and int(allocations) > 100


def test_compressed_and_shared():
    program = build("g++", sources=["scopes.cc"])
    shutil.copy(program, "twin")
    tool("dwz", "-m", "shared.dwz", program, "twin")
    tool("objcopy", "--compress-debug-sections=zlib", program)
    tool("objcopy", "--compress-debug-sections=zstd", "shared.dwz")
    sweep(sample_functions(program, "shapes::outer"))


def test_one_unit_in_a_package_and_one_in_a_dwo_file():
    program = build("gcc", "-gsplit-dwarf", "-gdwarf-4", "-gz")
    tool("dwp", "-o", "app.dwp", "app-second.c.dwo")
    sweep(sample_functions(program, "outer", "second"))


def test_cached():
    sweep(sample_functions(make_large(build("gcc", "-gsplit-dwarf"))), threads=3)
    assert len(list(Path("cache").iterdir())) == 1
