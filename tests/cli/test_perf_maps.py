"""Names for JIT code from /tmp/perf-PID.map, and names that are awkward to write."""

import os
from pathlib import Path

import pytest

from support import recording as perf
from support.app import PID, warned
from support.linked import leaves
from support.recording import Recording
from support.tools import folded, pprof

CODE = 0x7f0000
MAP = b"7f0000 10 first\n7f0010 20 LazyCompile:*second app.js:3\n"
NAMES = {"first", "LazyCompile:*second app.js:3"}


def jit_recording(*offsets, pid=PID, path="//anon", recording=None):
    recording = recording or Recording()
    recording.comm(pid, "node", exec=True)
    recording.mmap(pid, CODE, 0x1000, path)
    for offset in offsets:
        recording.sample(pid, CODE + offset)
    return recording


def with_map(content, pid=PID):
    Path("root/tmp").mkdir(parents=True, exist_ok=True)
    Path(f"root/tmp/perf-{pid}.map").write_bytes(content)
    return "--symfs", "root"


@pytest.fixture
def own_map():
    """This process's pid is the one that no other test can be using."""
    path = Path(f"/tmp/perf-{os.getpid()}.map")
    path.write_bytes(MAP)
    yield os.getpid()
    path.unlink()


def test_jit_code_is_named_without_perf_inject(own_map):
    assert leaves(jit_recording(0xf, 0x10, 0x30, pid=own_map)) == NAMES | {"[anon]+0x7f0030"}


def test_map_is_not_used_for_the_same_pid_of_another_machine(own_map):
    recording = jit_recording(0, pid=own_map)
    recording.describe(perf.OSRELEASE, "2.6.0-other")
    names = leaves(recording)
    assert names == {"[anon]+0x7f0000"} and warned(names, f"perf-{own_map}.map")


@pytest.mark.parametrize("path", ["//anon", "/memfd:doublemapper (deleted)", "[anon:v8]", "[heap]"])
def test_kinds_of_memory_that_hold_jit_code(path):
    assert leaves(jit_recording(0, path=path), *with_map(MAP)) == {"first"}


@pytest.mark.parametrize("content", [
    MAP.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + MAP, MAP.strip(), b"garbage\n\n" + MAP + b"7f00",
    MAP.replace(b"7f", b"0x007F").replace(b" 20 ", b"\t0x20\t"), MAP.replace(b"\n", b"\r"),
], ids=["crlf", "byte-order-mark", "no-last-newline", "other-lines", "as-java-spells-numbers", "cr"])
def test_map_however_it_was_saved(content):
    assert leaves(jit_recording(0, 0x2f), *with_map(content)) == NAMES


def test_later_line_replaces_earlier_code():
    assert leaves(jit_recording(0, 8), *with_map(MAP + b"7f0008 8 newer\n")) == {"first", "newer"}


def test_each_process_has_its_own_map():
    with_map(b"7f0000 10 other\n", pid=8)
    assert leaves(jit_recording(0, pid=8, recording=jit_recording(0)), *with_map(MAP)) == {"first", "other"}


@pytest.mark.parametrize("name, in_folded, in_pprof", [
    (b"Ljava/util/Map;::get", "Ljava/util/Map:::get", "Ljava/util/Map;::get"),
    (b"operator() (a <b>) 'c' \"d\" 12", "operator() (a <b>) 'c' \"d\" 12", "operator() (a <b>) 'c' \"d\" 12"),
    ("größe→😀".encode(), "größe→😀", "größe→😀"),
    (b"caf\xe9", r"caf\xe9", r"caf\xe9"),
    (b"a\fb\x1b[2J", r"a\x0cb\x1b[2J", "a\fb\x1b[2J"),
], ids=["semicolon", "punctuation", "utf-8", "invalid-utf-8", "control"])
def test_awkward_name_is_one_whole_frame_in_every_format(name, in_folded, in_pprof):
    arguments = jit_recording(0), *with_map(b"7f0000 10 " + name + b"\n")
    assert folded(*arguments) == {f"node;{in_folded}": 1}
    assert [line.name for frame in pprof(*arguments).samples[0].frames for line in frame.lines] == [in_pprof]
