"""Where a recorded binary is found, and when a file at its path is not trusted."""

import os
import shutil
import time
from pathlib import Path

import pytest

from support.app import warned
from support.linked import leaves, link
from support.recording import Recording
from support.tools import STACKMILL, parse_folded, tool

SOURCE = "int original(void) { return 1; } int main(void) { return original(); }"
IMPOSTER = SOURCE.replace("original", "imposter").replace("1", "2")


@pytest.fixture
def app():
    return link(SOURCE)


def rebuild():
    """The other function lies at the same address, so using this file would give a wrong name."""
    link(IMPOSTER, output="app.new").path.replace("app")


def copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def cache_entry(app, root=".debug"):
    return Path(root, ".build-id", app.build_id[:2], app.build_id[2:])


def test_rebuilt_binary_is_not_used(app):
    rebuild()
    names = leaves(app.recording("original"))
    assert names == {app.placeholder("original")} and warned(names, app.path, app.build_id)


def test_deleted_binary_is_reported(app):
    app.path.unlink()
    names = leaves(app.recording("original"))
    assert names == {app.placeholder("original")} and warned(names, app.path)


def test_damaged_binary_is_reported(app):
    os.truncate(app.path, 3000)
    names = leaves(app.recording("original"))
    assert names == {app.placeholder("original")} and warned(names, app.path, "damaged")


def test_binary_that_was_reinstalled_while_it_ran(app):
    assert leaves(app.recording("original", path=f"{app.path} (deleted)")) == {"original"}


@pytest.mark.parametrize("fate", [rebuild, lambda: os.unlink("app"), lambda: tool("strip", "app")],
                         ids=["rebuilt", "deleted", "stripped"])
@pytest.mark.parametrize("entry", ["elf", ""], ids=["folder", "before-perf-4.8"])
def test_perfs_cache_outlives_the_binary(app, fate, entry):
    copy(app.path, cache_entry(app) / entry)
    fate()
    assert leaves(app.recording("original")) == {"original"}


def test_perfs_cache_may_be_elsewhere(app, monkeypatch):
    copy(app.path, cache_entry(app, "cache") / "elf")
    app.path.unlink()
    monkeypatch.setenv("PERF_BUILDID_DIR", "cache")
    assert leaves(app.recording("original")) == {"original"}


@pytest.mark.parametrize("has_build_id", [True, False])
def test_binary_in_a_containers_tree(app, has_build_id):
    copy(app.path, "rootfs/srv/bin/app")
    recording = app.recording("original", path="/srv/bin/app", build_id=app.build_id if has_build_id else None)
    assert leaves(recording) == {app.placeholder("original")}
    assert leaves(recording, "--symfs", "rootfs") == {"original"}


def test_differing_build_id_is_used_from_nowhere(app):
    rebuild()
    copy(app.path, f"rootfs{app.path}")
    copy(app.path, cache_entry(app) / "elf")
    assert leaves(app.recording("original"), "--symfs", "rootfs") == {app.placeholder("original")}


def test_without_a_build_id_the_inode_must_match(app):
    recording = app.recording("original", build_id=None, inode=app.inode)
    assert leaves(recording) == {"original"}
    rebuild()
    assert leaves(recording) == {app.placeholder("original")}


def test_without_a_build_id_the_file_must_be_older_than_the_recording(app):
    os.utime(app.path, (time.time() + 3600,) * 2)
    names = leaves(app.recording("original", build_id=None, inode=app.inode))
    assert names == {app.placeholder("original")} and warned(names, app.path, "changed")


def test_thousands_of_processes_open_their_binary_once(app):
    recording = Recording()
    for pid in range(1000, 4000):
        app.bias += 0x10000
        app.recording("original", recording=recording, pid=pid)
        recording.exit(pid)
    Path("perf.data").write_bytes(recording.as_file())
    # LeakSanitizer cannot work under a tracer.
    output = tool("strace", "-f", "-o", "calls", "-e", "trace=/^open", "-E", "ASAN_OPTIONS=detect_leaks=0",
                  STACKMILL, "convert", "--to", "folded", "--weight", "samples")
    assert parse_folded(output.encode()) == {"app;original": 3000}
    assert Path("calls").read_text().count(f'"{app.path}"') == 1


@pytest.mark.parametrize("listed", [False, True], ids=["no-build-id", "id-of-the-second"])
@pytest.mark.parametrize("symfs", ["/", "rootfs"])
@pytest.mark.parametrize("first_was", ["replaced", "deleted"])
def test_two_files_from_one_path_do_not_share_names(app, first_was, symfs, listed):
    second = link(IMPOSTER, output="app.new")
    second.path.replace(app.path)
    copy(app.path, f"rootfs{app.path}")
    path = f"{app.path} (deleted)" if first_was == "deleted" else app.path
    recording = app.recording("original", path=path, build_id=None, inode=app.inode)
    second.recording("imposter", recording=recording, path=app.path, build_id=None, inode=second.inode)
    if listed:
        recording.list_build_id(app.path, second.build_id)
    names = leaves(recording, "--symfs", symfs)
    assert {name.replace(" (deleted)", "") for name in names} == {app.placeholder("original"), "imposter"}
    assert warned(names, "--buildid-mmap") and not warned(leaves(recording), "--symfs / trusts")


def test_the_cure_for_two_files_from_one_path(app):
    copy(app.path, "kept/first")
    second = link(IMPOSTER)
    recording = second.recording("imposter", recording=app.recording("original"))
    assert leaves(recording, "--symdir", "kept") == {"original", "imposter"}


def test_one_path_in_two_containers_is_not_named_from_one_tree(app):
    copy(app.path, "rootfs/srv/app")
    recording = Recording()
    for pid in 7, 8:
        app.recording("original", recording=recording, pid=pid, path="/srv/app", build_id=None, inode=pid,
                      device=(0, pid))
    assert leaves(recording, "--symfs", "rootfs") == {app.placeholder("original")}


@pytest.mark.parametrize("fate", ["missing", "stripped"])
def test_without_a_build_id_the_cure_is_symfs(fate):
    app = link(SOURCE, "-Wl,--build-id=none")
    copy(app.path, f"rootfs{app.path}")
    app.path.unlink() if fate == "missing" else tool("strip", app.path)
    recording = app.recording("original", path=f"{app.path} (deleted)" if fate == "missing" else app.path)
    names = leaves(recording)
    assert warned(names, f"{app.path};", "--symfs") and not warned(names, "--symdir")
    assert leaves(recording, "--symfs", "rootfs") == {"original"}
