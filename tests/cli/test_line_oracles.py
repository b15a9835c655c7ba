"""Every byte of a C++ program's functions has the chain that LLVM gives it, and the line that libdw does."""

import re
import shutil
from pathlib import Path

import pytest

from support.lines import Chains, build, functions, sample_functions
from support.tools import ROOT, STACKMILL, stackmill, tool


def sample_library(*command):
    program = build(*command, sources=["library.cc"])
    return program, sample_functions(program, *(name for name in functions(program) if "main" in name))


def lines_of_libdw(program, addresses):
    output = tool("eu-addr2line", "-e", program, *map(hex, addresses))
    return [(Path(source).name, int(line)) for source, line in re.findall(r"^(.*?):(\d+)(?::\d+)?$", output, re.M)]


@pytest.mark.parametrize("command", ["g++ -gz", "g++ -gdwarf-4", "clang++ -gdwarf-aranges"])
def test_agrees_with_llvm_and_libdw(command):
    program, recording = sample_library(*command.split())
    Path("perf.data").write_bytes(recording.as_file())
    assert "addresses agree: 100.000%" in tool(ROOT / "bench/check-lines", STACKMILL, "perf.data")

    locations = Chains("perf.data").profile.locations
    assert max(len(location.lines) for location in locations) > 4
    ours = [(Path(location.lines[0].source).name, location.lines[0].number) for location in locations]
    assert ours == lines_of_libdw(program, [location.offset for location in locations])


@pytest.mark.parametrize("version", [4, 5])
def test_type_units_change_no_name(version):
    plain = Chains(sample_library("g++", f"-gdwarf-{version}")[1])
    assert Chains(sample_library("g++", f"-gdwarf-{version}", "-fdebug-types-section", "-gz")[1]) == plain


def test_many_units_in_every_layout_and_on_any_number_of_threads():
    program, recording = sample_library("g++")
    tool("objcopy", "--redefine-sym=main=other", "--localize-symbol=other", "app-library.cc.o", "other.o")
    tool("g++", *["other.o"] * 20, "app-library.cc.o", *["other.o"] * 20, "-o", program)
    recording = sample_functions(program, "main", "other", "main.cold").as_file()
    shutil.copy(program, "plain")
    outputs = set()
    for method in "none", "zlib", "zstd", "dwz":
        shutil.copy("plain", program)
        if method == "dwz":
            tool("dwz", program)
        tool("objcopy", f"--compress-debug-sections={method.replace('dwz', 'zlib')}", program)
        outputs |= {stackmill("convert", recording, "-j", threads, "-o", "-").stdout for threads in (1, 5)}
    assert len(outputs) == 1 and max(map(len, Chains(recording))) > 4
