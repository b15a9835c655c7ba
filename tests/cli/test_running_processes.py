"""What only a process that still runs can give: its deleted files, and those in its container."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.app import warned
from support.linked import leaves, link
from support.recording import Recording
from support.tools import folded, perf_record, tool, unavailable

WAITS = "#include <unistd.h>\nint original(void); int main(void) { char c; write(1, \"\\n\", 1); read(0, &c, 1); " \
        "return original(); }"
ORIGINAL = "int original(void) { return 0; }"
# The large function pushes the others out of the buffer in front of the jitdump.
SPINS = "function hot(n) { let s = 0; while (n--) s += n & 7; return s } hot(1); " \
        "Function('x', 'x++;'.repeat(60000))(0); console.log(); for (;;) hot(1e6)"


@contextmanager
def running(*command):
    """From when it prints a line."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            if not process.stdout.readline():
                unavailable(f"{command[0]} cannot run here")
            yield process.pid
        finally:
            process.kill()


@pytest.mark.parametrize("has_build_id", [True, False])
@pytest.mark.parametrize("part", ["program", "library"])
def test_a_deleted_file_that_is_still_mapped(part, has_build_id):
    if part == "library" and os.geteuid():
        unavailable("/proc/PID/map_files needs root")
    library = link(ORIGINAL, "-shared", output="liba.so")
    deleted = library if part == "library" else link(WAITS + ORIGINAL)
    if part == "library":
        link(WAITS, "-x", "none", library.path)
    identity = {} if has_build_id else {"build_id": None, "inode": deleted.inode}
    with running("./app") as pid:
        deleted.path.unlink()
        recording = deleted.recording("original", pid=pid, path=f"{deleted.path} (deleted)", **identity)
        assert leaves(recording) == {"original"}
    assert leaves(recording) == {deleted.placeholder("original").replace("+", " (deleted)+")}


def test_another_process_with_that_pid_gives_no_file():
    app = link(WAITS + ORIGINAL)
    with running("./app") as pid:
        app.path.unlink()
        for identity in {"build_id": "ab" * 20}, {"build_id": None, "inode": app.inode + 1}, {"build_id": None}:
            names = leaves(app.recording("original", pid=pid, **identity))
            assert names == {app.placeholder("original")} and warned(names, "not found")


@contextmanager
def node_in_container(flag):
    """It is process 1 there, with a /tmp of its own."""
    tool("node", "--version")
    script = 'mount -t tmpfs none /tmp && cd /tmp && exec node --no-opt --always-sparkplug "$0" -e "$1"'
    with running("unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", script,
                 flag, SPINS) as parent:
        yield int(tool("pgrep", "-P", parent))


@pytest.mark.parametrize("flag, file", [("--perf-basic-prof", "perf-1.map"), ("--perf-prof", "jit-1.dump")])
def test_jit_code_in_a_container(flag, file):
    with node_in_container(flag) as pid:
        data = perf_record("-k", "mono", "-F", "500", "-g", "--all-user", "--no-buildid", "-p", pid, "--",
                           "sleep", "0.3")
        assert Path(f"/proc/{pid}/root/tmp/{file}").exists()
        stacks = folded(data, "--symbols", "functions")
    assert sum(count for stack, count in stacks.items() if " [eval]:1:" in stack) > stacks.total() / 2


def test_a_container_that_only_has_the_pid_gives_no_map():
    with node_in_container("--perf-basic-prof") as pid:
        with open(f"/proc/{pid}/root/tmp/perf-1.map", "a") as map:
            map.write("\n20000 10 wrong\n")
        recording = Recording()
        recording.mmap(pid, 0x20000, 0x1000, "//anon")
        recording.sample(pid, 0x20000)
        assert leaves(recording) == {"[anon]+0x20000"}
