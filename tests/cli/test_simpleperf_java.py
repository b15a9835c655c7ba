"""Java frames: the interpreter's, JIT code and obfuscated names, in profiles and in reports."""

import os
from pathlib import Path

import pytest
from support import simpleperf as s
from support.simpleperf import JIT_CODE, PID, app, report
from support.tools import folded, stackmill

MAPPING = """# compiler: R8
app.Shop -> a.b:
    int count -> c
    1:4:void inlined():10:13 -> c
    1:4:void app.Shop.pay(int):20 -> c
    5:5:void lambda$0():0 -> c
    # {"id":"com.android.tools.r8.synthesized"}
    void app.Other.moved() -> d
app.Made -> app.Main:
# {"id":"com.android.tools.r8.synthesized"}
"""


def sampled(*names):
    recording = app()
    recording.stack(*names)
    return recording


def both(recording, *flags):
    """The stack, root first, on which the profile and the report must agree."""
    (stack,), (sample,) = folded(recording, *flags), report(recording, *flags)
    assert stack.split(";")[1:] == sample.names
    return sample.names


@pytest.mark.parametrize("stack, shown", [
    (["DoCall", "app.Main.run", "ExecuteSwitch", "DoCall", "memcpy"], ["app.Main.run", "memcpy"]),
    (["work", "DoCall", "memcpy", "app.Main.run"], ["work", "DoCall", "memcpy", "app.Main.run"]),
    (["app.Main.run", "art_jni_trampoline", "Method_invoke", "DoCall", "app.Main.hot"],
     ["app.Main.run", "Method_invoke", "app.Main.hot"]),
], ids=["beside-java", "apart-from-java", "native-method"])
def test_the_interpreter_is_hidden_beside_java_frames(stack, shown):
    assert both(sampled(*stack)) == shown
    assert both(sampled(*stack), "--show-art-frames") == stack


def test_execution_types():
    recording = sampled("work", "app.Main.run", "DoCall", "jit only")
    sample, = report(recording, "--show-art-frames", "--show-execution-type")
    assert [frame["execution_type"] for frame in sample.frames] == [
        "jit_jvm_method", "art_method", "interpreted_jvm_method", "native_method"]
    assert sample.frames[0]["file"] == "[JIT app cache]"


def test_jit_code_becomes_its_method():
    assert both(sampled("app.Main.run", "jit hot")) == ["app.Main.run", "app.Main.hot"]
    sample, = report(sampled("jit hot"), "--show-execution-type")
    assert sample.frames == [{"vaddr_in_file": 0x100, "file": "/data/app/base.apk!/classes.dex",
                              "symbol": "app.Main.hot", "execution_type": "jit_jvm_method"}]


def test_a_method_does_not_call_its_own_jit_code_but_may_recurse():
    assert both(sampled("app.Main.hot", "DoCall", "jit hot")) == ["app.Main.hot"]
    assert both(sampled("jit hot", "jit hot")) == ["app.Main.hot"] * 2


@pytest.mark.parametrize("path, shown", [
    ("./TemporaryFile-x1", "./TemporaryFile-x1"), ("perf.data_jit_zygote_cache:5-9", "[JIT zygote cache]")])
def test_other_jit_files(path, shown):
    recording = app()
    recording.mmap(PID, 2 * JIT_CODE, 0x100, path, prot=s.JIT)
    recording.list_file(path, s.ELF, (2 * JIT_CODE, 0x100, "app.Old.method"))
    recording.stack("DoCall", 2 * JIT_CODE)
    assert both(recording) == ["app.Old.method"]
    assert report(recording)[0].frames[0]["file"] == shown


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_proguard(line_end):
    Path("mapping.txt").write_bytes(MAPPING.replace("\n", line_end).encode())
    recording = sampled("work", "app.Main.run", "a.b.d", "a.b.c")
    assert both(recording, "--proguard-mapping-file", "mapping.txt") == [
        "work", "app.Made.run", "app.Other.moved", "app.Shop.pay"]


@pytest.mark.parametrize("path, name", [("/x/base.odex", "app.Shop.pay"), ("/x/libx.so", "a.b.c")])
def test_native_code_is_renamed_only_in_compiled_java(path, name):
    Path("mapping.txt").write_text(MAPPING)
    recording = app()
    recording.mmap(PID, 0x9000000, 0x1000, path)
    recording.list_file(path, s.ELF, (0, 0x100, "a.b.c"))
    recording.stack(0x9000010)
    assert both(recording, "--proguard-mapping-file", "mapping.txt") == [name]


def test_synthesized_frames_are_dropped_on_request():
    Path("mapping.txt").write_text(MAPPING)
    sample, = report(sampled("app.Main.run", "a.b.c"), "--proguard-mapping-file", "mapping.txt",
                     env={**os.environ, "REMOVE_R8_SYNTHESIZED_FRAME": "true"})
    assert sample.names == ["app.Shop.pay"]


def test_a_file_that_is_no_mapping():
    Path("mapping.txt").write_text("# fine\n-keep class app.Shop\n")
    done = stackmill("convert", sampled("work"), "--proguard-mapping-file", "mapping.txt", status=1)
    assert "mapping.txt: line 2" in done.stderr
