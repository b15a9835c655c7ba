"""The names of JIT code, which `rewrite --remap` carries into its result."""

import os
from pathlib import Path

import pytest
from support import simpleperf
from support.app import warned
from support.jitdump import CODE, SECOND, jit_recording, reused_address
from support.recording import Recording
from support.tools import PROGRAMS, folded, perf_record, pprof, stackmill, tool
from support.trace import varint


def remap(recording, *flags, output="result"):
    done = stackmill("rewrite", recording, "--remap", *flags, "-o", output)
    done.data = Path(output).read_bytes()
    return done


def with_map(names=("inner", "outer")):
    Path("root/tmp").mkdir(parents=True)
    Path("root/tmp/perf-7.map").write_text(
        "".join(f"{CODE + 0x100 * number:x} 100 {name}\n" for number, name in enumerate(names)))
    recording = Recording()
    recording.comm(7, "vm", exec=True)
    recording.mmap(7, 0x1000, 0x1000, "/opt/vm")
    recording.mmap(7, CODE, 0x1000, "//anon", CODE)
    recording.fork(8, 7)
    for pid, offset in (8, 0), (7, 0xff), (7, 0xff):
        recording.sample(pid, CODE + offset, CODE + 0x200, 0x1001)
    return recording


@pytest.mark.parametrize("flags", [[], ["--discard-unused"], ["--to", "perf-proto"]], ids=str)
def test_names_from_a_perf_map(flags):
    result = remap(with_map(), "--symfs", "root", *flags)
    assert folded("result") == {"vm;vm+0x0;outer;inner": 3}
    assert (CODE >> 16).to_bytes(6, "little") not in result.data and varint(CODE) not in result.data
    profile = pprof("result")
    assert sorted(sample.values[0] for sample in profile.samples) == [1, 2]
    assert {frame.mapping.path for frame in profile.locations} == {"[jit]", "/opt/vm"}


def test_names_from_a_jitdump_keep_their_times():
    reused_address().save()
    remap(jit_recording((3, CODE + 0x90), (5, CODE + 0x90), (6, CODE + 0x90)))
    os.unlink("jit-7.dump")
    stacks = folded("result")
    assert stacks == {"vm;first": 1, "vm;second": 2} and not stacks.warnings


def test_names_from_a_map_that_simpleperf_recorded():
    recording = simpleperf.Simpleperf()
    recording.list_file("perf-7.map", simpleperf.SYMBOL_MAP, (CODE + 0x20, 0x20, "traced"))
    recording.mmap(7, CODE, 0x1000, "//anon")
    recording.sample(7, CODE + 0x30)
    remap(recording)
    assert [stack.split(";")[-1] for stack in folded("result")] == ["traced"]


def test_code_that_no_list_covers_stays_unnamed():
    reused_address().save()
    recording = jit_recording((3, CODE))
    recording.sample(7, CODE + 0x5000, time=4 * SECOND)
    assert warned(remap(recording), "no list of JIT code")
    assert {stack.split("+")[0] for stack in folded("result")} == {"vm;first", "vm;[anon]"}


@pytest.mark.parametrize("flag", ["--remap", "--discard-unused"])
def test_a_second_rewrite_keeps_them(flag):
    remap(with_map(), "--symfs", "root")
    stackmill("rewrite", "result", flag, "-o", "again")
    assert folded("again") == {"vm;vm+0x0;outer;inner": 3}


def test_addresses_in_names_are_blanked_out():
    remap(with_map(["Main$$Lambda$14/0x00007f12c8003000.run", "stub_7f12c8003040 face:12"]), "--symfs", "root")
    assert folded("result") == {"vm;vm+0x0;stub_000000000000 face:12;Main$$Lambda$14/0x0000000000000000.run": 3}


def test_symbols_none_leaves_them_out():
    recording = with_map()
    assert b"inner" not in remap(recording, "--symfs", "root", "--symbols", "none").data
    assert b"inner" in remap(recording, "--symfs", "root").data
    assert b"inner" not in remap("result", "--symbols", "none", output="again").data


def test_node():
    tool("node", "--version")
    data = perf_record("-k", "mono", "-F", "500", "-g", "--all-user", "--no-buildid", "--",
                       "node", "--perf-prof", PROGRAMS / "jit" / "hot.js")

    def scripted(stacks):
        return sorted((count, [name for name in stack.split(";") if name.startswith("JS:")])
                      for stack, count in stacks.items() if "hot.js" in stack)
    before = scripted(folded(data, "--symbols", "functions"))
    remap(data)
    for dump in Path().glob("jit-*.dump"):
        dump.unlink()
    assert before and scripted(folded("result", "--symbols", "functions")) == before
    assert "hot.js" in tool("perf", "script", "-i", "result")
