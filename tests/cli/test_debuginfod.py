"""Downloading binaries and debug files, and servers that do not answer."""

import shutil

from support.debuginfod import environment, requests_waiting_at, reserved_port, serving
from support.lines import CHAIN, Chains, build, build_id, move, sample_functions, separate
from support.tools import tool


def missing_binaries(count):
    program, recording = build(), None
    for number in range(1, count + 1):
        recording = sample_functions(program, recording=recording, pid=2**22 + number, path=f"/absent/app{number}",
                                     build_id=f"{number:02x}" * 20)
    return recording


def test_binary_debug_file_and_dwz_file():
    program = build()
    recording, id = sample_functions(program, path="/absent/app"), build_id(program)
    shutil.copy(program, "twin")
    tool("dwz", "-m", "shared.dwz", program, "twin")
    shared_id = build_id(move("shared.dwz", "served/renamed"))
    separate(program, "served/app.debug")
    move(program, "served/app")
    with serving("served", f"{id}/executable", f"{id}/debuginfo", f"{shared_id}/debuginfo") as port:
        chains = Chains(recording, env=environment(port))
        assert CHAIN in chains and not chains.warnings
        unknown = Chains(missing_binaries(1), env=environment(port))
        assert unknown.unnamed and unknown.warned_once("not found")
        assert Chains(recording).unnamed  # even the downloads are used only when a server is set


def test_silent_server_is_asked_for_one_file():
    with reserved_port() as (listener, port):
        listener.listen(64)
        chains = Chains(missing_binaries(5), "-j", 4, env=environment(port, DEBUGINFOD_TIMEOUT="2"))
        assert len(set(requests_waiting_at(listener))) == 1
    assert chains.unnamed
    assert sum("debuginfod failed: Connection timed out" in warning for warning in chains.warnings) == 1


def test_refusing_server_gives_one_warning():
    with reserved_port() as (_, port):
        chains = Chains(missing_binaries(3), env=environment(port))
    assert sum("debuginfod failed: Connection refused" in warning for warning in chains.warnings) == 1


def test_server_is_not_asked_for_what_is_here():
    with reserved_port() as (listener, port):
        listener.listen()
        assert CHAIN in Chains(sample_functions(build()), env=environment(port, DEBUGINFOD_TIMEOUT="2"))
        assert Chains(missing_binaries(1), "--symbols", "none", env=environment(port, DEBUGINFOD_TIMEOUT="2")).unnamed
        assert not requests_waiting_at(listener)
