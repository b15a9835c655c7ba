"""What the frames of a Perfetto trace are called, and what they keep."""

from pathlib import Path

import pytest
from support.app import warned
from support.linked import link
from support.tools import STACKMILL, folded, pprof, tool
from support.trace import deobfuscation, frame, message, module_symbols, packet, process, started

LIBART, APK = "/apex/lib64/libart.so", "/data/app/~~eA==/com.shop-eQ==/base.apk"
MAPPING = """com.shop.Cart -> a:
    1:2:int com.shop.Price.add(int):30:31 -> b
    1:2:void total():12 -> b
    3:3:void clear():20:20 -> b
    void only() -> c
"""


def sampled(*frames):
    trace, writer = started()
    return trace + writer.sample(frames)


def names(trace, *options):
    (stack,) = folded(trace, *options)
    return stack.split(";")[1:]


def lines(trace, *options):
    return [(line.name, line.number) for line in pprof(trace, *options).samples[0].frames[0].lines]


def test_addresses_mappings_and_build_ids_are_kept():
    inside = frame("_ZN4shop3payEi", "/app/base.apk!shop.so", 0x3234, b"\xab\x01", start=0x70000, end=0x80000,
                   offset=0x52000, elf_offset=0x50000, load_bias=0x1000)
    chrome, native = pprof(sampled(inside, frame("f", build_id="A" * 33))).samples[0].frames
    assert (native.address, native.offset, native.lines[0][:2]) == (0x70234, 0x52234, ("shop::pay", "_ZN4shop3payEi"))
    assert native.mapping[:5] == ("/app/base.apk!shop.so", 0x70000, 0x80000, 0x52000, "ab01")
    assert chrome.mapping.build_id == "A" * 33


def test_frames_of_one_address_keep_their_own_names():
    trace = sampled(frame("read", "/kernel", 0), frame("copy", "/kernel", 0), "jitted", "again", frame(None, ""))
    assert names(trace) == names(trace, "--focus", "read") == ["read", "copy", "jitted", "again", "[unknown]"]
    assert names(trace, "--symbols", "none") == ["read", "copy", "libapp.so+0x100", "libapp.so+0x100", "[unknown]"]


def test_names_stay_text():
    assert names(sampled(frame(b"a;b\n\xff\x1b"))) == ["a:b\\x0a\\xff\\x1b"]


def test_annotations():
    stack = [("start", LIBART, ""), ("A.a", "/x/boot.oat", " [aot]"), ("invoke", LIBART, " [common-frame]"),
             ("nterp_helper", LIBART, " [common-frame-interp]"), ("B.b", "/x/framework.jar", " [interp]"),
             ("C.c", "/memfd:jit-cache (deleted)", " [jit]"), ("D.d", "/memfd:/jit-cache (deleted)", ""),
             ("art_jni_trampoline", "/x/boot.oat", " [common-frame]"), ("invoke", LIBART, ""), ("own", "/lib.so", "")]
    trace = sampled(*(frame(name, path) for name, path, _ in stack))
    assert names(trace) == [name + tag for name, _, tag in stack]
    assert names(trace, "--no-annotations") == [name for name, _, _ in stack]
    assert [f.lines[0].system_name for f in pprof(trace).samples[0].frames[::-1]] == [name for name, _, _ in stack]


def test_appended_symbols_need_the_path_and_the_build_id():
    trace = sampled(frame("recorded", build_id="id"))
    found = {0x100: [("inner", "a.h", 3), ("outer", "a.cc", 9)]}
    assert lines(trace + module_symbols("/lib/libapp.so", "id", found)) == [("inner", 3), ("outer", 9)]
    assert names(trace + module_symbols("/lib/libapp.so", "id", found), "--symbols", "functions") == ["outer"]
    assert names(trace + module_symbols("/lib/libapp.so", "other", found)) == ["recorded"]
    assert names(trace + module_symbols("/lib/other.so", "id", found)) == ["recorded"]


@pytest.mark.parametrize("path, name", [
    (APK, "Cart.pay"), ("/data/app/com.shop-1/base.apk", "Cart.pay"), ("/memfd:jit-cache", "Cart.pay"),
    ("/[anon:dalvik-classes.dex extracted in memory from " + APK + "]", "Cart.pay"),
    ("/data/app/com.other-1/base.apk", "a.b"), ("/system/app/Shop.apk", "a.b"),
])
def test_a_map_is_for_its_package(path, name):
    trace = sampled(frame("a.b", path)) + deobfuscation("com.shop", "a", "Cart", ("b", "pay"))
    assert names(trace, "--no-annotations") == [name]


def test_the_uid_tells_the_package_for_each_process():
    trace, writer = started()
    stack = [frame("a.b", "/system/app/Shared.so")]
    trace += process(8, "work", uid=1010008) + writer.sample(stack) + writer.sample(stack, pid=8)
    trace += packet({47: message({1: [message({1: "one", 2: 10007}), message({1: "two", 2: 10008})]})})
    trace += deobfuscation("one", "a", "One", ("b", "run")) + deobfuscation("two", "a", "Two", ("b", "x.Moved.go"))
    assert folded(trace) == {"app;One.run": 1, "work;x.Moved.go": 1}


@pytest.mark.parametrize("name, line, expected", [
    ("a.b", 2, [("com.shop.Price.add", 31), ("com.shop.Cart.total", 12)]),
    ("a.b", 3, [("com.shop.Cart.clear", 20)]),
    ("a.b", None, [("com.shop.Cart.clear | com.shop.Cart.total", 0)]),
    ("a.c", 5, [("com.shop.Cart.only", 5)]),
])
def test_r8_lines_from_the_trace_and_from_a_file(name, line, expected):
    trace = sampled(frame(name, APK, line=line))
    appended = deobfuscation("com.shop", "a", "com.shop.Cart", ("b", "com.shop.Price.add", 1, 2, 30, 31),
                             ("b", "total", 1, 2, 12), ("b", "clear", 3, 3, 20, 20), ("c", "only"))
    Path("mapping.txt").write_text(MAPPING)
    assert lines(trace + appended, "--no-annotations") == expected
    assert lines(trace + appended + appended, "--no-annotations") == expected
    assert lines(trace, "--no-annotations", "--proguard-mapping-file", "mapping.txt") == expected


def test_a_file_renames_the_class_of_a_method_that_kept_its_name():
    Path("mapping.txt").write_text(MAPPING)
    assert names(sampled(frame("a.run", APK)), "--proguard-mapping-file", "mapping.txt") == [
        "com.shop.Cart.run [interp]"]


def native_frame(library, name=None, path="/data/app/libshop.so", **changes):
    layout = dict(build_id=bytes.fromhex(library.build_id), start=0x7000000, end=0x7000000 + library.length,
                  offset=library.offset, load_bias=library.start - library.offset)
    return frame(name, path, library.symbols["pay"], **{**layout, **changes})


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_symdir_names_frames_by_build_id(linker):
    library = link("\nint pay(int x) { return x; }", "-g", "-shared", f"-fuse-ld={linker}", output="syms/any.so")
    in_apk = native_frame(library, path=APK + "!libshop.so", offset=library.offset + 0x9000, elf_offset=0x9000)
    for one in native_frame(library), native_frame(library, "recorded"), in_apk:
        assert lines(sampled(one), "--symdir", "syms") == [("pay", 2)]
    assert names(sampled(native_frame(library, path=LIBART)), "--symdir", "syms") == ["pay"]
    assert names(sampled(frame("A.a", APK), native_frame(library, path=LIBART)), "--symdir", "syms")[1] == (
        "pay [common-frame]")


@pytest.mark.parametrize("option, path", [("--symdir", "/data/app/{}/libshop.so"), ("--symfs", "/libshop.so")])
def test_traces_that_share_a_binary_load_it_once(option, path):
    library = link("\nint pay(int x) { return x; }", "-g", "-gz", "-shared", output="syms/libshop.so")
    traces = [f"{number}.pftrace" for number in range(20)]
    for number, trace in enumerate(traces):
        Path(trace).write_bytes(sampled(native_frame(library, "recorded" if number % 2 else None, path.format(number))))

    def openings(*inputs):
        tool("env", "ASAN_OPTIONS=detect_leaks=0", "strace", "-f", "-o", "calls", "-e", "openat",
             STACKMILL, "convert", *inputs, option, "syms")
        return Path("calls").read_text().count('/libshop.so"')
    assert openings(*traces) == openings(traces[0]) > 0
    assert folded(*traces, option, "syms", "-j", 4) == {"app;pay": 20}


def test_a_file_is_never_trusted_for_its_path():
    library = link("int pay(int x) { return x; }", "-shared", output="libshop.so")
    for build_id in None, b"\x01" * 20, b"\x01" * 200:
        (name,) = names(sampled(native_frame(library, path=str(library.path), build_id=build_id)), "--symdir", ".")
        assert name.startswith("libshop.so+0x")
    assert names(sampled(native_frame(library, path="/libshop.so", build_id=None)), "--symfs", ".") == ["pay"]


def test_only_a_binary_that_would_name_frames_is_missed():
    result = folded(sampled(frame("known", "/named.so", build_id="aa"), frame(None, "/bare.so", build_id="bb")))
    assert warned(result, "not found", "/bare.so") and not warned(result, "/named.so")
