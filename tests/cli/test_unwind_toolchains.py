"""One known call chain gives the same stack, however it was built."""

import shutil
from pathlib import Path

import pytest
from support.snapshots import CHAIN, HOST, SOURCES, X86_64, build, from_main, run, stack_of, stacks_of
from support.tools import folded, perf_record, tool

NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
LAYOUTS = {"pie": ["-fPIE", "-pie"], "fixed": ["-fno-PIE", "-no-pie"], "static": ["-static"]}
on_x86_64 = pytest.mark.skipif(HOST != X86_64, reason="needs an x86-64 machine")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_c(compiler, level, linker, layout):
    build(level, f"-fuse-ld={linker}", *LAYOUTS[layout], compiler=compiler)
    assert from_main(stack_of(run().recording())) == CHAIN


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx(compiler, level):
    build(level, compiler=compiler, source="chain.cc")
    assert from_main(stack_of(run().recording())) == CHAIN


@pytest.mark.parametrize("level", [0, 2])
def test_rust(level):
    tool("gcc", "-D_GNU_SOURCE", "-c", SOURCES / "capture.c")
    tool("rustc", f"-Copt-level={level}", "-Clink-arg=capture.o", "-Clink-arg=-lc", SOURCES / "chain.rs", "-o", "app")
    assert from_main(stack_of(run().recording()))[-5:] == CHAIN[1:]


@pytest.mark.parametrize("flags", ["", "-w"], ids=["debug_frame", "frame_pointers"])
def test_go(flags):
    tool("go", "build", f"-ldflags={flags}", "-o", "app", SOURCES / "chain.go")
    stacks = stacks_of(perf_record("-F", "499", "--call-graph", "dwarf", "--", "./app"))
    assert {tuple(name.removesuffix(".abi0") for name in stack) for stack in stacks if stack[-1] == "main.leaf"} == {
        ("runtime.goexit", "runtime.main", "main.main", "main.outer", "main.middle", "main.leaf")}


def test_recorded_by_perf():
    tool("gcc", "-O2", SOURCES / "spin.c", "-o", "app")
    recording = perf_record("-F", "1999", "--call-graph", "dwarf", "--", "./app")
    stacks = [from_main(stack)[:3] for stack in stacks_of(recording) if "leaf" in stack or "syscall" in stack]
    assert {tuple(stack) for stack in stacks} == {("main", "outer", "leaf"), ("main", "outer", "syscall")}
    assert folded(recording, "-j", "1") == folded(recording, "-j", "4")


@pytest.mark.parametrize("compression", ["none", "zlib", "zlib-gnu"])
@pytest.mark.parametrize("separate", [False, True])
def test_only_debug_frame(separate, compression):
    build("-g", *NO_TABLES, "-fomit-frame-pointer", "-Wl,--build-id=0xabcdef0123456789")
    capture = run()
    tool("objcopy", f"--compress-debug-sections={compression}", "app")
    Path("root/usr/lib/debug/.build-id/ab").mkdir(parents=True)
    if separate:
        tool("objcopy", "--only-keep-debug", "app", "root/usr/lib/debug/.build-id/ab/cdef0123456789.debug")
        tool("strip", "--strip-all", "app")
        assert stack_of(capture.recording())[0] == "[truncated]"
    assert from_main(stack_of(capture.recording(), "--symfs", "root")) == CHAIN


def test_eh_frame_without_index():
    build("-Wl,--no-eh-frame-hdr")
    assert "GNU_EH_FRAME" not in tool("readelf", "-l", "app")
    assert from_main(stack_of(run().recording())) == CHAIN


def test_only_frame_pointers():
    build(*NO_TABLES, "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", compiler="clang")
    assert from_main(stack_of(run().recording())) == CHAIN


@on_x86_64
@pytest.mark.parametrize("flags", [
    ["-fuse-ld=bfd"], ["-fuse-ld=gold"], ["-fuse-ld=lld"], ["-fuse-ld=mold"], ["-O0"],
    ["-fcf-protection", "-Wl,-z,ibtplt"],
], ids=" ".join)
def test_every_instruction(flags):
    """Through prologues and epilogues, PLT stubs, lazy binding and the vDSO."""
    build(*flags, "-Wl,-z,lazy")
    recording = run("steps").recording()
    stacks = [from_main(stack) for stack in stacks_of(recording)]
    assert all(stack[:3] == CHAIN[:3] for stack in stacks)
    assert {stack[3] for stack in stacks if stack[-1] in ("getppid", "inner", "idle")} == {"stepped"}
    assert [*CHAIN[:3], "stepped", "getppid@plt"] in stacks
    assert [*CHAIN[:3], "stepped", "inner", "idle"] in stacks

    files = [[name.partition("+")[0] for name in stack.split(";")] for stack in folded(recording, "--symbols", "none")]
    assert any(stack[-3:] == ["app", "ld-linux-x86-64.so.2", "ld-linux-x86-64.so.2"] for stack in files)
    assert any(stack[-3:] == ["app", "libc.so.6", "[vdso]"] for stack in files)


def test_binary_that_only_a_later_input_finds():
    build("-Wl,--build-id=0xabcdef0123456789")
    capture = run()
    shutil.move("app", "moved")
    lost, found = capture.recording(), capture.start_recording()
    for mapping in capture.mappings:
        if mapping.path.endswith("/app"):
            found.mmap(7, mapping.start, mapping.length, Path("moved").resolve(), mapping.offset, prot=mapping.prot)
    capture.add_sample(found, capture.snapshots[0])
    lost.list_build_id(Path("app").resolve(), "abcdef0123456789")
    found.list_build_id(Path("moved").resolve(), "abcdef0123456789")
    cut, whole = stacks_of(lost, found)
    assert (cut, from_main(whole)) == (["[truncated]", "leaf"], CHAIN)
