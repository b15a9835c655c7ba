"""`stackmill record` on other languages, with no set-up."""

import os
import re
import shutil
import signal

import pytest

from support.live import SOURCES, count, record, recording, result
from support.tools import ROOT, tool, unavailable

# `make test` installs them from conda-forge. The first has no frame pointers in its trampolines.
PYTHONS = os.environ.get("PYTHON_ENVIRONMENTS", str(ROOT / "build" / "python"))


def find(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def matching(stacks, pattern):
    return sum(value for stack, value in stacks.items() if re.search(pattern, stack))


def assert_nearly_all_match(stacks, leaf, pattern):
    assert matching(stacks, pattern) > 0.9 * count(stacks, leaf) > 10


def test_rust():
    tool("rustc", "-O", SOURCES / "work.rs")
    assert_nearly_all_match(record("./work"), "work::inner", r"^work;_start;.*;work::main;work::outer;work::inner")


def test_go():
    tool("go", "build", "-o", "work", SOURCES / "work.go")
    assert_nearly_all_match(record("./work"), "main.inner",
                            r"^work;runtime.goexit[^;]*;runtime.main;main.main;main.outer;main.inner")


def test_node():
    stacks = record(find("node"), SOURCES / "work.js")
    assert_nearly_all_match(stacks, "inner ", r";_start;.*;node::Start;.*outer \S*work.js[^;]*;.*inner \S*work.js")
    assert os.listdir() == ["out.folded"]


def test_node_in_a_container_that_has_gone():
    if os.geteuid():
        unavailable("only root can make a container")
    script = f"/bin/mount -t tmpfs none /tmp && {find('node')}"
    stacks = record(find("unshare"), "--mount", "--pid", "--fork", "/bin/sh", "-c", script,
                    input=(SOURCES / "work.js").read_bytes())
    assert_nearly_all_match(stacks, "inner ", r";node::Start;.*outer .*inner ")


@pytest.mark.parametrize("version", ["3.12", "3.14"])
def test_python(version):
    stacks = record(find(f"{PYTHONS}/{version}/bin/python3"), SOURCES / "work.py")
    assert_nearly_all_match(stacks, "py::inner", r";_start;.*;Py_RunMain;.*;py::<module>:.*;py::outer:.*;py::inner:")


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    tool("javac", "-d", classes, SOURCES / "Work.java")
    return [find("java"), "-cp", classes, "Work"]


IN_JAVA = r";start_thread;.*;JavaMain;.*;int Work.inner\(int\)"


def test_java(java):
    assert_nearly_all_match(record(*java), "Work.inner", IN_JAVA)


def test_java_that_still_runs_is_asked_for_its_names(java):
    with recording(*java, "and wait") as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGALRM)  # stops the recording as --duration does, and spares the JVM
        assert any("wrote" in line for line in recorder.stderr)
    assert_nearly_all_match(result(), "Work.inner", IN_JAVA)


def test_jitdump_that_is_written_late_and_then_deleted():
    tool("gcc", "-O1", SOURCES / "compiler.c", "-o", "compiler")
    stacks = record("./compiler")
    assert count(stacks, "compiled_loop") > 10 and not count(stacks, "[anon]")


def environment_seen(*flags, **variables):
    lines = record(*flags, "/usr/bin/env", "-0", env=variables).stdout.split("\0")[:-1]
    assert len({line.split("=")[0] for line in lines}) == len(lines)
    return dict(line.split("=", 1) for line in lines)


def test_own_settings_are_kept():
    seen = environment_seen(NODE_OPTIONS="--no-warnings", JAVA_TOOL_OPTIONS="-Xmx1g", PYTHONPERFSUPPORT="0")
    assert re.fullmatch("--perf-basic-prof.* --no-warnings", seen["NODE_OPTIONS"])
    assert re.fullmatch(r".*\+PreserveFramePointer.* -Xmx1g", seen["JAVA_TOOL_OPTIONS"])
    assert seen["PYTHONPERFSUPPORT"] == "0" and seen["DOTNET_PerfMapEnabled"] == "3"


def test_no_jit_leaves_the_environment_alone():
    assert environment_seen("--no-jit", NODE_OPTIONS="--no-warnings") == {
        **os.environ, "PATH": "/nonexistent", "NODE_OPTIONS": "--no-warnings"}
