"""Function names from the symbol tables of ELF files."""

import os
import platform
import re
from pathlib import Path

import pytest

from support import recording as perf
from support.app import PID
from support.linked import Linked, leaves, link
from support.recording import Recording
from support.tools import pprof, tool, unavailable

SOURCE = """
#include <stdio.h>
#include <unistd.h>
static int hidden(void) { return getpid(); }
int exported(void) { return hidden(); }
int main(void) { return puts("") + exported(); }
"""
FUNCTIONS = {"hidden", "exported", "main"}
every_linker = pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])


def link_with(linker, *flags):
    tool(f"ld.{linker}", "--version")
    return link(SOURCE, f"-fuse-ld={linker}", *flags)


@every_linker
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-static", "-shared"])
def test_every_linker_and_layout_gives_the_same_names(linker, kind):
    assert leaves(link_with(linker, "-fPIC", kind).recording(*FUNCTIONS)) == FUNCTIONS


def test_stripped_library_names_its_exports_and_nothing_else():
    library = link(SOURCE, "-shared", "-fPIC")
    tool("strip", library.path)
    names = leaves(library.recording(*FUNCTIONS))
    assert names == {"exported", "main", library.placeholder("hidden")}
    assert any("stripped" in warning for warning in names.warnings)


@every_linker
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_plt_stub_is_named_after_its_target(linker, binding):
    app = link_with(linker, f"-Wl,-z,{binding}")

    def first_callee(function):
        code = tool("objdump", f"--disassemble={function}", app.path)
        return int(re.search(r"\t(?:call|bl)q?\s+([0-9a-f]+) <", code)[1], 16)
    # mold leaves symbols of its own on the stubs, such as puts$plt.
    for caller, callee in ("hidden", "getpid"), ("main", "puts"):
        name, = leaves(app.recording(first_callee(caller)))
        assert re.fullmatch(rf"{callee}[@$]plt", name)


def test_return_address_just_past_a_function_still_names_it():
    app = link('asm(".text; .type first, %function; first: .space 16; .size first, 16;"'
               '".type second, %function; second: .space 16; .size second, 16"); int main(void) {}')
    recording = app.recording()
    recording.sample(PID, app.bias + app.symbols["second"], app.bias + app.symbols["second"])
    sample, = pprof(recording, "--symbols", "functions").samples
    assert [frame.lines[0].name for frame in sample.frames] == ["second", "first"]


ALIASES = ['void __parse(void) __attribute__((alias("local")));', 'void parse(void) __attribute__((alias("local")));',
           'void a_weak_one(void) __attribute__((weak, alias("local")));']


@pytest.mark.parametrize("aliases", [ALIASES, ALIASES[::-1]], ids=["forwards", "backwards"])
@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_several_symbols_at_one_address_give_the_plain_global_one(linker, aliases):
    tool(f"ld.{linker}", "--version")
    app = link("static void local(void) {} int main(void) {}" + "".join(aliases), f"-fuse-ld={linker}")
    assert leaves(app.recording("local")) == {"parse"}


def test_cpp_name_is_demangled_and_keeps_its_symbol():
    app = link("namespace shapes { template <class T> struct Box { int area(T) { return 1; } }; }"
               "int main() { return shapes::Box<long>().area(1); }", compiler="g++", language="c++")
    symbol = "_ZN6shapes3BoxIlE4areaEl"
    line, = pprof(app.recording(symbol), "--symbols", "functions").samples[0].frames[0].lines
    assert (line.name, line.system_name) == ("shapes::Box<long>::area", symbol)


@pytest.mark.parametrize("symbol, name", [
    ("_ZN4mill5grind17h0123456789abcdefE", "mill::grind"),
    ("_ZN4mill15Wheel$LT$u8$GT$4turn17h0123456789abcdefE", "mill::Wheel<u8>::turn"),
    ("_ZN4mill14gr$uf6$$udf$en17h0123456789abcdefE", "mill::größen"),
    ("_ZN43_$LT$m..$u8eca$$u1d465$$LT$$RF$a..b$GT$$GT$1f17h0123456789abcdefE", "<m::車𝑥<&a::b>>::f"),
    ("_ZN4mill19$uf6$$u9b$$u110000$17h0123456789abcdefE", "mill::ö$u9b$$u110000$"),
    ("_RNvCs1234_4mill5grind", "mill::grind"),
    ("_Znot_mangled", "_Znot_mangled"),
], ids=["legacy", "legacy-escapes", "latin", "escapes-after-unicode", "unprintable", "v0", "neither"])
def test_rust_names(symbol, name):
    app = link(f'void f(void) asm("{symbol}"); void f(void) {{}} int main(void) {{}}')
    assert leaves(app.recording(symbol)) == {name}


@pytest.fixture
def vdso():
    """The copy that the kernel gave this process, and one of its functions."""
    found = re.search(r"^(\w+)-(\w+) .*\[vdso\]$", Path("/proc/self/maps").read_text(), re.M)
    if not found:
        unavailable("this kernel has no vDSO")
    start, limit = (int(number, 16) for number in found.groups())
    with open("/proc/self/mem", "rb") as memory:
        Path("vdso.so").write_bytes(os.pread(memory.fileno(), limit - start, start))
    image = Linked("vdso.so")
    return image, next(name for name in image.symbols if name.endswith("clock_getres"))


@pytest.mark.parametrize("release, build_id, named", [
    (platform.release(), None, True), ("2.6.0-other", None, False), (platform.release(), "1a" * 20, False),
], ids=["this-kernel", "another-release", "another-build"])
def test_vdso_is_named_only_for_the_same_kernel(vdso, release, build_id, named):
    (image, function), recording = vdso, Recording()
    recording.describe(perf.OSRELEASE, release)
    name, = leaves(image.recording(function, recording=recording, path="[vdso]", build_id=build_id))
    assert name.endswith("clock_getres") if named else name.startswith("[vdso]+0x")
