"""How annotate finds source files, reads them, and tells that they have changed."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import debuginfod
from support.linked import Linked
from support.tools import stackmill, tool

SOURCE = b"int main(void)\n{\n\treturn 0; /* hot */\n}\n"


def compiled(compiler="gcc", *flags, source=SOURCE):
    """A recording with a sample at every byte of main."""
    Path("old/lib").mkdir(parents=True)
    Path("old/lib/main.c").write_bytes(source)
    tool(compiler, "-g", "-O1", "-Wl,--build-id", *flags, "lib/main.c", "-o", "../app", cwd="old")
    app = Linked("app")
    return app.recording(*range(app.symbols["main"], app.symbols["main"] + 2))


def source_of(*arguments, **options):
    """The state of the one source file, and the text of its third line."""
    answer = json.loads(stackmill("annotate", *arguments, "--json", **options).stdout)
    source, = answer["sources"]
    return source["state"], {line["line"]: line["text"] for line in answer["functions"][0]["lines"]}.get(3)


def touch(path, seconds_from_now):
    time = Path("app").stat().st_mtime + seconds_from_now
    os.utime(path, (time, time))


FOUND = ("found", "\treturn 0; /* hot */")


def test_moved_sources():
    recording = compiled()
    old = Path("old").resolve()
    assert source_of(recording) == FOUND
    old.rename("new")
    assert source_of(recording) == ("missing", None)
    assert "main.c was not found: give --source-dir" in stackmill("annotate", recording).stdout.decode()
    for folder in "new", "new/lib":
        assert source_of(recording, "--source-dir", ".", "--source-dir", folder) == FOUND
    assert source_of(recording, "--source-map", f"{old}=new") == FOUND
    assert source_of(recording, "--source-map", f"{old}/=new/") == FOUND
    assert source_of(recording, "--source-map", f"{old}/li=new/li")[0] == "missing"  # only whole names match
    assert "FROM=TO" in stackmill("annotate", recording, "--source-map", "new", status=2).stderr
    assert "nowhere" in stackmill("annotate", recording, "--source-dir", "nowhere", status=1).stderr


@pytest.mark.parametrize("flags", [[], ["-gz"], ["-gdwarf64"]])
def test_checksum_outranks_the_date(flags):
    recording = compiled("clang", "-gdwarf-5", *flags)
    touch("old/lib/main.c", 100)
    assert source_of(recording) == FOUND
    shutil.copytree("old", "kept")
    Path("old/lib/main.c").write_bytes(b"\n" + SOURCE)
    touch("old/lib/main.c", -100)
    assert source_of(recording) == ("changed", "{")
    assert "main.c has changed since it was compiled" in stackmill("annotate", recording).stdout.decode()
    assert source_of(recording, "--source-dir", "kept") == FOUND


def test_date_tells_without_a_checksum():
    recording = compiled()
    touch("old/lib/main.c", 100)
    assert source_of(recording)[0] == "newer"
    assert "may have changed" in stackmill("annotate", recording).stdout.decode()


def test_download_replaces_a_missing_or_doubtful_file():
    recording = compiled()
    path = Path("old/lib/main.c").resolve()
    Path("served").mkdir()
    shutil.copy("app", "served")
    touch(path, -100)
    wanted = f"{Linked('app').build_id}/source{path}"
    with debuginfod.serving("served", wanted) as port:
        os.rename("app", "served/copy")
        os.utime("served/copy", (1000, 1000))
        shutil.copy2("served/copy", "app")
        assert source_of(recording)[0] == "newer"
        assert source_of(recording, env=debuginfod.environment(port)) == FOUND
        path.unlink()
        assert source_of(recording, env=debuginfod.environment(port)) == FOUND


@pytest.mark.parametrize("source", [
    SOURCE.replace(b"\n", b"\r\n"), SOURCE.replace(b"\n", b"\r"), b"\xef\xbb\xbf" + SOURCE.rstrip(),
], ids=["CRLF", "CR", "BOM"])
def test_however_it_was_saved(source):
    recording = compiled(source=source)
    assert source_of(recording) == FOUND
    assert "  1  int main(void)\n" in stackmill("annotate", recording).stdout.decode()


def test_text_stays_text():
    recording = compiled(source=SOURCE.replace(b"hot", b"caf\xe9 \x1b[2J %n" + b"x" * 5000))
    shown = stackmill("annotate", recording).stdout.decode()
    assert r"caf\xe9 \x1b[2J %n" in shown and max(map(len, shown.splitlines())) == 400


@pytest.mark.parametrize("make", [
    os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path), lambda path: os.symlink("/proc/self/maps", path),
    lambda path: (Path(path).touch(), os.truncate(path, 17 << 20)),
], ids=["fifo", "folder", "device", "proc", "huge"])
def test_only_regular_files_within_the_limit_are_read(make):
    recording = compiled()
    os.unlink("old/lib/main.c")
    make("old/lib/main.c")
    assert source_of(recording) == ("missing", None)
