"""`stackmill traceconv profile`."""

import os
import re
from pathlib import Path

import pytest
from support.app import sampled_app
from support.linked import link
from support.pprof import Profile
from support.tools import stackmill
from support.trace import frame, heap_graph, message, started

MALLOC = ["Total malloc count", "Total malloc size", "Unreleased malloc count", "Unreleased malloc size"]
OTHER = ["Total count", "Total size", "Unreleased count", "Unreleased size"]
JAVA = ["Total allocation count", "Total allocation size"]


def profiles(trace, *flags, **environment):
    stackmill("traceconv", "profile", *flags, "--output-dir", "out", trace, env={**os.environ, **environment})
    assert not any(path.read_bytes().startswith(b"\x1f\x8b") for path in Path("out").iterdir())
    return {path.name: Profile(path.read_bytes()) for path in Path("out").iterdir()}


def contents(trace, *flags):
    return {name: ([type for type, _ in profile.types], profile.totals)
            for name, profile in profiles(trace, *flags).items()}


def all_kinds():
    trace, writer = started(timebase={2: 100, 4: 1}, followers=[{1: 10}])
    trace += writer.dump({"f": (2, 20, 1, 10)}, 10) + writer.dump({"f": (2, 20, 1, 10)}, 20)
    trace += writer.dump({"f": (3, 30, 1, 10)}, 30) + writer.dump({"f": (1, 8)}, 10, pid=9, heap="com.android.art")
    trace += writer.dump({"f": (4, 4, 1, 1)}, 20, pid=9, heap=None)
    trace += writer.sample(["f"], more={7: [5]}) + writer.sample(["g"], pid=9) + writer.sample(["g"], pid=9)
    return trace + heap_graph({1: (1, [])}, {1: ("A", 16)}, {1: 1})


def test_heap_dumps_that_changed():
    assert contents(all_kinds(), "--alloc") == {
        "heap_dump.1.7.libc.malloc.pb": (MALLOC, [2, 20, 1, 10]),
        "heap_dump.2.7.libc.malloc.pb": (MALLOC, [3, 30, 2, 20]),
        "heap_dump.3.9.com.android.art.pb": (JAVA, [1, 8]),
        "heap_dump.4.9.unknown.pb": (OTHER, [4, 4, 3, 3])}


def test_cpu_samples():
    assert contents(all_kinds(), "--perf", "--timestamps", 5) == {
        "profile.1.pid.7.pb": (["samples"], [1]), "profile.2.pid.9.pb": (["samples"], [2])}


def test_java_heaps():
    assert contents(all_kinds(), "--java-heap") == {"java_heap_dump.1.7.pb": (JAVA, [1, 16])}


def test_pid_and_timestamps():
    assert contents(all_kinds(), "--alloc", "--pid", 7, "--timestamps", "20,30") == {
        "heap_dump.1.7.libc.malloc.pb": (MALLOC, [3, 30, 2, 20])}


def test_the_kind_is_detected_and_the_folder_is_made():
    trace, writer = started()
    done = stackmill("traceconv", "profile", input=trace + writer.sample(["f"]), env={**os.environ, "TMPDIR": "."})
    (folder,) = re.findall(r"^Wrote profiles to (\./perf_profile-\d{12}\w+)$", done.stdout.decode())
    assert os.listdir(folder) == ["profile.1.pid.7.pb"]


@pytest.mark.parametrize("arguments, status, words", [
    (["profile", all_kinds()], 1, "--alloc --perf --java-heap"),
    (["profile", "--perf", "--pid", 5, all_kinds()], 1, "that process"),
    (["profile", "--alloc", "--timestamps", 11, all_kinds()], 1, "those times"),
    (["profile", "--java-heap", started()[0]], 1, "android.java_hprof"),
    (["profile", sampled_app()], 1, "not a Perfetto trace"),
    (["profile", "--perf", "--alloc", all_kinds()], 2, "only one of"),
    (["profile", "--timestamps", "1,x", all_kinds()], 2, "--timestamps expects"),
    (["json", all_kinds()], 2, "only mode"),
])
def test_failures(arguments, status, words):
    assert words in stackmill("traceconv", *arguments, "--output-dir", "out", status=status).stderr
    assert not Path("out").exists()


def test_stack_samples_are_left_to_convert():
    trace, writer = started()
    trace += writer.packet({135: message({5: message({1: message({1: "f"})})})})
    assert "stackmill convert" in stackmill("traceconv", "profile", trace, status=1).stderr


def test_a_heap_name_cannot_leave_the_folder():
    trace, writer = started()
    assert list(profiles(trace + writer.dump({"f": (1, 1)}, heap="../x"))) == ["heap_dump.1.7._._x.pb"]


def test_nameless_frames_and_mappings():
    trace, writer = started()
    (profile,) = profiles(trace + writer.sample([frame("_Z1fi", ""), frame(None)])).values()
    nameless, unmapped = profile.samples[0].frames
    assert (nameless.lines[0].system_name, unmapped.mapping.path, unmapped.lines[0].name) == ("", "", "f(int)")


def test_symbols_and_maps_from_the_environment():
    library = link("int pay(int x) { return x; }", "-shared", output="syms/libshop.so")
    Path("empty").mkdir()
    Path("mapping.txt").write_text("Cart -> a:\n    void add() -> b\n")
    trace, writer = started()
    trace += writer.sample([frame("a.b", "/data/app/com.shop-1/base.apk"), frame("a.b", "/data/app/com.x-1/base.apk"),
                            frame(None, pc=library.symbols["pay"], build_id=bytes.fromhex(library.build_id))])
    (profile,) = profiles(trace, "--no-annotations", PERFETTO_BINARY_PATH="empty:syms",
                          PERFETTO_PROGUARD_MAP="com.shop=mapping.txt").values()
    assert [f.lines[0].name for f in profile.samples[0].frames] == ["pay", "a.b", "Cart.add"]
