"""Each place in the search for a binary and its debug file, and the files that must not be used."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.lines import (CHAIN, ONLY_OUTER, Chains, build, build_id, by_build_id, move, overwrite, sample_functions,
                           section, separate)
from support.tools import stackmill, tool, unavailable

RECORDED = "/opt/recorded/app"


def assert_found(*arguments):
    chains = Chains(*arguments)
    assert CHAIN in chains and not chains.warnings


def another_build(*flags):
    return build("gcc", "-O1", *flags, output="other/app")


def test_missing_binary_names_the_flags():
    chains = Chains(sample_functions(build(), path=RECORDED))
    assert chains.unnamed and chains.warned_once("not found", RECORDED, "--symfs", "--symdir")


def test_stripped_binary_names_the_cures():
    program = build()
    recording = sample_functions(program)
    tool("strip", program)
    chains = Chains(recording)
    assert chains.unnamed and chains.warned_once("stripped", "--symdir", "DEBUGINFOD_URLS")


def test_order_of_places():
    """Each copy has the same build id, and calls the function after the place where it lies."""
    program = build()
    recording, id = sample_functions(program), build_id(program)
    places = {
        "symdir": Path("symbols/app"),
        "symfs": Path(f"root{program}"),
        "cache": by_build_id(".debug", id, "/elf"),
        "recorded": program,
        "debug_folder": by_build_id("root/usr/lib/debug", id, ".debug"),
        "debug_link": Path("app.debug"),
    }
    move(program, "original")
    for name, path in places.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        tool("objcopy", f"--redefine-sym=outer={name}", "original", path)
    tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "original", "stripped")
    for name, path in places.items():
        assert {chain[-1][0] for chain in Chains(recording, "--symdir", "symbols", "--symfs", "root")} == {name}
        shutil.copy("stripped", path)


class TestSymdir:
    def test_any_name_at_any_depth(self):
        program = build()
        recording = sample_functions(program, path=RECORDED)
        move(program, "second/a/b/renamed")
        move(another_build(), "first/app")
        assert_found(recording, "--symdir", "first", "--symdir", "second")

    def test_debug_file_alone(self):
        program = build()
        recording = sample_functions(program, path=RECORDED)
        separate(program, "symbols/app.debug")
        assert_found(recording, "--symdir", "symbols")

    def test_build_id_that_only_the_binary_tells(self):
        program = build()
        recording = sample_functions(program, build_id=None)
        separate(program, "symbols/app.debug")
        assert_found(recording, "--symdir", "symbols")

    def test_short_build_id_padded_by_perf(self):
        program = build("gcc", "-Wl,--build-id=md5")
        recording = sample_functions(program, path=RECORDED, build_id=build_id(program) + "00000000")
        move(program, "symbols/app")
        assert_found(recording, "--symdir", "symbols")

    def test_search_goes_on_for_lines(self):
        program = build()
        recording = sample_functions(program)
        tool("objcopy", "--strip-debug", program, move(shutil.copy(program, "copy"), "symbols/app"))
        assert_found(recording, "--symdir", "symbols")

    def test_clutter_and_links(self):
        program = build()
        recording = sample_functions(program, path=RECORDED)
        os.mkdir("symbols")
        os.mkfifo("symbols/fifo")
        Path("symbols/empty").touch()
        Path("symbols/cut").write_bytes(program.read_bytes()[:2000])
        for name, target in ("loop", "."), ("dangling", "nowhere"), ("device", "/dev/zero"), ("link", program):
            os.symlink(target, f"symbols/{name}")
        assert_found(recording, "--symdir", "symbols")

    def test_must_exist(self):
        assert "absent" in stackmill("convert", sample_functions(build()), "--symdir", "absent", status=1).stderr


class TestDebugLink:
    @staticmethod
    def link(*flags, path=None):
        program = build("gcc", *flags)
        recording = sample_functions(program, path=path)
        tool("objcopy", f"--add-gnu-debuglink={separate(program, 'app.debug')}", program)
        return recording

    @pytest.mark.parametrize("id", ["sha1", "none"])
    @pytest.mark.parametrize("folder", [".", ".debug"])
    def test_near_the_binary(self, folder, id):
        recording = self.link(f"-Wl,--build-id={id}")
        move("app.debug", f"{folder}/app.debug")
        assert_found(recording)

    def test_in_the_debug_folder(self):
        recording = self.link("-Wl,--build-id=none", path=RECORDED)
        move("app", f"root{RECORDED}")
        move("app.debug", f"root/usr/lib/debug{RECORDED}.debug")
        assert_found(recording, "--symfs", "root")

    def test_near_the_recorded_path_of_a_cached_binary(self):
        recording = self.link()
        move("app", by_build_id(".debug", build_id("app"), "/elf"))
        assert_found(recording)

    @pytest.mark.parametrize("id, cause", [("sha1", "has build id"), ("none", "checksum")])
    def test_from_another_build(self, id, cause):
        recording = self.link(f"-Wl,--build-id={id}")
        separate(another_build(f"-Wl,--build-id={id}"), "app.debug")
        chains = Chains(recording)
        assert chains.unnamed and chains.warned_once("app.debug", cause)

    def test_cut_short(self):
        recording = self.link()
        os.truncate("app.debug", 3000)
        chains = Chains(recording)
        assert chains.unnamed and chains.warned_once("app.debug is damaged")

    def test_fifo(self):
        recording = self.link()
        os.remove("app.debug")
        os.mkfifo("app.debug")
        chains = Chains(recording)
        assert chains.unnamed and chains.warned_once("stripped")


def test_mismatched_debug_file_costs_only_lines():
    program = build()
    recording = sample_functions(program)
    tool("strip", "--strip-debug", program)
    separate(another_build(), by_build_id("root/usr/lib/debug", build_id(program), ".debug"))
    chains = Chains(recording, "--symfs", "root")
    assert chains == ONLY_OUTER and chains.warned_once("have no lines", "has build id")


def test_rebuilt_binary_is_no_news_once_the_right_one_is_found():
    program = build("gcc", "-g0")
    recording = sample_functions(program)
    move(program, "symbols/app")
    move(another_build(), program)
    chains = Chains(recording, "--symdir", "symbols")
    assert chains == ONLY_OUTER and not chains.warnings


@pytest.mark.parametrize("path", ["fifo", "/dev/zero"])
def test_recorded_path_that_is_no_file(path):
    os.mkfifo("fifo")
    chains = Chains(sample_functions(build(), path=os.path.abspath(path)))
    assert chains.unnamed and chains.warned_once("not found")


class TestMiniDebugInfo:
    @pytest.fixture
    def recording(self):
        program = build()
        recording = sample_functions(program)
        tool("objcopy", "--strip-debug", separate(program, "full.debug"), "mini")
        tool("xz", "mini")
        tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", program)
        return recording

    def test_gives_names(self, recording):
        chains = Chains(recording)
        assert chains == ONLY_OUTER and not chains.warnings

    def test_yields_to_a_debug_file(self, recording):
        move("full.debug", by_build_id("root/usr/lib/debug", build_id("app"), ".debug"))
        assert_found(recording, "--symfs", "root")

    def test_damaged(self, recording):
        overwrite("app", section("app", ".gnu_debugdata").start + 100, b"garbage")
        chains = Chains(recording)
        assert chains.unnamed and chains.warned_once("MiniDebugInfo", "damaged")


def test_container_that_still_runs():
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        unavailable("mount namespaces are not allowed here")
    program = build(output="image/app")
    os.mkdir("mounted")
    script = "mount --bind image mounted && echo ready && read line"
    with subprocess.Popen([*unshare, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        assert container.stdout.readline() == b"ready\n"
        where = {"path": os.path.abspath("mounted/app"), "pid": container.pid}
        recording = sample_functions(program, **where)
        assert_found(recording)
        assert_found(sample_functions(program, build_id=None, inode=program.stat().st_ino, **where))
        assert Chains(sample_functions(program, build_id=None, **where)).unnamed
    assert Chains(recording).unnamed
