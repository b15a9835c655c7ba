"""Whatever happens, an output is whole or absent, and older files and inputs are unharmed."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support.app import STACK, busy_app, sampled_app
from support.tools import STACKMILL, parse_folded, stackmill, tool

OUTPUT = Path("out/profile.folded")


@pytest.fixture
def older():
    """Gives a check that the folder holds the older profile and nothing else."""
    OUTPUT.parent.mkdir()
    OUTPUT.write_text("older")
    return lambda: {path: path.read_text() for path in OUTPUT.parent.iterdir()} == {OUTPUT: "older"}


def test_bad_input_leaves_the_older_output(older):
    stackmill("convert", sampled_app(), b"no recording", "-o", OUTPUT, status=1)
    assert older()


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


@pytest.mark.parametrize("kind", ["folded", "pprof"])
def test_full_disk_leaves_the_older_output(older, kind):
    done = stackmill("convert", busy_app(5000), "-o", OUTPUT, "--to", kind, status=1, preexec_fn=fill_disk)
    assert f"{OUTPUT}: cannot write" in done.stderr and older()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_interrupt_while_writing_leaves_the_older_output(older, number):
    """strace sends the signal at the first write, which a timer could not do reliably."""
    tool("strace", "-o", os.devnull, "true")
    Path("perf.data").write_bytes(busy_app(5000).as_file())
    done = subprocess.run(
        ["strace", "-y", "-o", "calls", "-e", "trace=write", "-e", f"inject=write:signal={number.name}:when=1",
         STACKMILL, "convert", "--symbols", "none", "-j", "1", "-o", OUTPUT],
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    assert "/out/" in Path("calls").read_text().splitlines()[0]
    assert done.returncode == -number and older()


def interrupted_reader(data, number):
    """`data` is more than a pipe holds, so it is being read when the signal comes."""
    process = subprocess.Popen([STACKMILL, "convert", "-", "-o", OUTPUT, "--weight", "samples"],
                               stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                               preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    process.stdin.write(data)
    process.stdin.flush()
    process.send_signal(number)
    assert b"finishing with the input so far" in process.stderr.readline()
    return process


def test_interrupt_lets_a_recorder_in_the_pipe_finish(older):
    data = busy_app(5000).as_pipe()
    with interrupted_reader(data[:-1000], signal.SIGINT) as process:
        process.communicate(data[-1000:], 60)
    assert process.returncode == 0 and parse_folded(OUTPUT.read_bytes()).total() == 5000


def test_interrupt_ends_a_pipe_that_stays_open(older):
    with interrupted_reader(busy_app(5000).as_pipe()[:-3], signal.SIGTERM) as process:
        assert process.wait(60) == 0
    assert parse_folded(OUTPUT.read_bytes()).total() >= 4999


def test_second_interrupt_leaves_the_older_output(older):
    with interrupted_reader(busy_app(5000).as_pipe(), signal.SIGINT) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert older()


def test_replaced_output_keeps_its_mode_and_its_link(older):
    OUTPUT.chmod(0o600)
    Path("link.folded").symlink_to(OUTPUT)
    stackmill("convert", sampled_app(), "-o", "link.folded")
    assert OUTPUT.read_text() == f"{STACK} 1000\n" and stat.S_IMODE(OUTPUT.stat().st_mode) == 0o600
    assert os.listdir("out") == [OUTPUT.name]


def test_empty_file_that_is_held_open_gets_the_whole_output_or_none():
    with open("held.folded", "w+") as held:
        stackmill("convert", busy_app(5000), "-o", held.name, status=1, preexec_fn=fill_disk)
        assert held.read() == ""
        stackmill("convert", sampled_app(), "-o", held.name)
        assert held.read() == f"{STACK} 1000\n"


def test_named_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    stackmill("convert", sampled_app(), "--to", "folded", "-o", "pipe")
    assert os.read(reader, 4096).decode() == f"{STACK} 1000\n"
    os.close(reader)


def test_output_in_a_missing_folder():
    assert "absent/out.pb: cannot" in stackmill("convert", sampled_app(), "-o", "absent/out.pb", status=1).stderr


@pytest.mark.parametrize("arguments", [
    "convert in -o in", "convert in -o ./in", "convert in -o soft", "convert hard -o in", "convert - -o in",
    "convert other in -o in", "convert other --kallsyms in -o in", "convert other --vmlinux in -o in",
    "convert folder -o folder/data", "convert app.7.pb.gz --split -o .", "perf_to_profile -f -i in -o in",
])
def test_input_is_never_overwritten(arguments):
    data, names = sampled_app().as_file(), ["in", "other", "folder/data", "app.7.pb.gz"]
    os.mkdir("folder")
    for name in names:
        Path(name).write_bytes(data)
    os.symlink("in", "soft")
    os.link("in", "hard")
    with open("in", "rb") as file:
        assert "also an input" in stackmill(*arguments.split(), stdin=file, status=1).stderr
    assert all(Path(name).read_bytes() == data for name in names)


def test_standard_output_is_not_appended_to_an_input():
    data = sampled_app().as_file()
    Path("perf.data").write_bytes(data)
    with open("perf.data", "ab") as file:
        assert subprocess.run([STACKMILL, "convert", "-o", "-"], stdout=file).returncode == 1
    assert Path("perf.data").read_bytes() == data
