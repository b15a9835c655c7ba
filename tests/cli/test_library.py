"""The examples, and the stream of resolved events, through the shared library."""

import re
from pathlib import Path

from support import lines
from support import recording as perf
from support.app import APP, PID, add_sample, launch, running_app, sampled_app
from support.linked import link
from support.recording import IN_KERNEL, IN_USER_DEFERRED, KERNEL_START, Event
from support.tools import STACKMILL, tool


def run(program, recording, *arguments):
    Path("perf.data").write_bytes(recording.as_file())
    return tool(Path(STACKMILL).parent / program, "perf.data", *arguments).splitlines()


def stream(recording, names=False, stop_after=0):
    return run("tests/unit/print_stream", recording, int(names), stop_after)


def test_example_walks_a_profile():
    assert run("examples/api/leaves", add_sample(sampled_app())) == ["2 /opt/app+0x10"]
    assert "1 leaf" in run("examples/api/leaves", lines.sample_functions(lines.build()))


def test_example_names_addresses():
    app = link("static inline int leaf(int x) { return x * 7; }\nint outer(int x) { return leaf(x); }", "-O2", "-g",
               "-shared")
    printed = tool(Path(STACKMILL).parent / "examples/api/symbolize", "app", hex(app.symbols["outer"]), "1")
    assert re.sub(r" at .*:", " ", printed).split() == [hex(app.symbols["outer"]), "leaf", "1", "outer", "2", "1"]


def test_example_streams_branches_with_their_flags():
    recording = running_app(Event(fields=perf.USUAL_FIELDS | perf.BRANCH_STACK, branch_type=perf.BRANCH_ANY))
    recording.list_build_id("/opt/app", "ab" * 20)
    add_sample(recording, branches=[(0, 0), (APP + 8, APP + 0x20)])
    recording.records[-1] = recording.records[-1][:-8] + recording.words(1)
    recording.lost(3)
    assert run("examples/api/branches", recording) == [
        f"{'ab' * 20} 0x8 -> {'ab' * 20} 0x20 mispredicted", "1 samples, 3 lost"]


def test_events_come_in_time_order_with_each_process_at_its_own_addresses():
    recording = perf.Recording()
    recording.sample(8, 0x50010, 0x999999, time=9)
    launch(recording, PID, "app", time=1)
    launch(recording, 8, "app", start=0x50000, time=2)
    recording.lost(4, time=10)
    recording.lost_samples(6, time=11)
    assert stream(recording) == [
        "comm 1 7 app 1", "mmap 1 7 /opt/app@10000", "comm 2 8 app 1", "mmap 2 8 /opt/app@50000",
        "sample 9 cpu-clock 1000 app /opt/app@50000 /opt/app@50000 /opt/app+10 +0", "loss 4", "loss 2"]


def test_deferred_chain_is_part_of_its_sample():
    recording = running_app()
    recording.sample(PID, KERNEL_START, chain=[IN_KERNEL, KERNEL_START, IN_USER_DEFERRED, 5])
    recording.deferred_chain(PID, 5, [APP + 0x10, APP + 0x101])
    assert stream(recording)[-1].endswith("none@0 +0 /opt/app+10 /opt/app+100")


def test_names_come_on_request():
    recording = lines.sample_functions(lines.build())
    assert not any("=" in line for line in stream(recording))
    assert any("=leaf=" in line and line.endswith("=outer") for line in stream(recording, names=True))


def test_a_handler_can_cancel():
    told = stream(add_sample(add_sample(sampled_app())), stop_after=2)
    assert [line.split()[0] for line in told] == ["comm", "mmap", "sample", "sample", "cancelled"]
