"""The stand-in for perf_to_profile, which pprof runs to open a recording."""

import os
from pathlib import Path

import pytest

from support.app import running_app, sampled_app
from support.linked import link
from support.pprof import Profile
from support.tools import STACKMILL, stackmill, tool


@pytest.mark.parametrize("flags", [[], ["-j"]], ids=str)
def test_writes_an_uncompressed_profile_whatever_its_name(flags):
    assert not stackmill("perf_to_profile", "-i", sampled_app(), "-o", "out.pb.gz", *flags).stdout
    data = Path("out.pb.gz").read_bytes()
    assert not data.startswith(b"\x1f\x8b") and Profile(data).totals == [1, 1000]


def test_overwrites_only_when_forced():
    Path("out").write_text("older")
    assert "-f" in stackmill("perf_to_profile", "-i", sampled_app(), "-o", "out", status=1).stderr
    assert Path("out").read_text() == "older"
    stackmill("perf_to_profile", "-i", running_app(), "-o", "out", "-f")
    assert Profile(Path("out").read_bytes()).totals == [0, 0]


@pytest.mark.parametrize("arguments", [[], ["-i", "a"], ["-o", "b"], ["-i"], ["-x"], ["-i", "a", "-o", "b", "c"]],
                         ids=str)
def test_wrong_usage(arguments):
    assert "perf_to_profile --help" in stackmill("perf_to_profile", *arguments, status=2).stderr


def test_pprof_opens_a_recording_through_a_link(monkeypatch):
    Path("perf.data").write_bytes(link("void hot(void) {} int main(void) {}").recording("hot").as_file())
    Path("perf_to_profile").symlink_to(STACKMILL)
    monkeypatch.setenv("PATH", os.getcwd(), prepend=os.pathsep)
    top = tool("go", "tool", "pprof", "-top", "perf.data").splitlines()[-1].split()
    assert (top[1], top[-1]) == ("100%", "hot")
