"""PerfDataProto as an input and as an output, and the options of its converter."""

import gzip
import hashlib
from pathlib import Path

import pytest
from support import recording as perf
from support.app import APP, PID, STACK, add_sample, profile_of, running_app, sampled_app, stacks, warned
from support.generated import proto_events
from support.pprof import Message
from support.recording import IN_USER, Event
from support.tools import stackmill
from support.trace import field, message

SAMPLE = {1: APP + 0x10, 2: PID, 3: PID, 11: [IN_USER, APP + 0x10, APP + 0x101]}


def event(kind, number, fields, misc=2, time=None):
    return field(2, message({1: message({1: kind, 2: misc}), number: message(fields), 10: time}))


def attr(fields=perf.USUAL_FIELDS, ids=()):
    return field(1, message({1: message({1: 1, 2: 96, 4: 1000, 6: fields, 25: 1}), 2: list(ids)}))


def launch(comm={3: "app"}, path={6: "/opt/app"}):
    return event(3, 4, {1: PID, 2: PID, **comm}) + event(10, 2, {1: PID, 2: PID, 3: APP, 4: 0x10000, **path})


def md5_prefix(text):
    return int.from_bytes(hashlib.md5(text.encode()).digest()[:8], "big")


@pytest.mark.parametrize("store", [bytes, gzip.compress])
def test_it_is_told_by_its_content(store):
    assert stacks(store(attr() + launch() + event(9, 3, SAMPLE))) == {STACK: 1}


def test_name_that_is_only_a_prefix_is_shown_in_hex():
    data = attr() + launch({4: 0xabc}, {7: 0xdef0}) + event(9, 3, SAMPLE) + field(10, message({3: 0x12}))
    assert stacks(data) == {"abc;def0+0x100;def0+0x10": 1}
    assert profile_of(data).types[0][0] == "12_sample"


def test_fields_count_even_if_the_attribute_does_not_announce_them():
    assert stacks(attr(perf.IP | perf.TID) + launch() + event(9, 3, SAMPLE)) == {STACK: 1}


def test_samples_find_their_event_by_id():
    data = attr(ids=[5]) + attr(perf.IP | perf.TID, ids=[6]) + launch()
    result = profile_of(data + b"".join(event(9, 3, {**SAMPLE, 6: id}) for id in (6, 5, 6, 7)))
    assert result.totals[::2] == [1, 2] and warned(result, "1 of its samples have an unknown event id")


def test_order_of_the_events_outweighs_their_times():
    late = event(10, 2, {1: PID, 2: PID, 3: APP, 4: 0x10000, 6: "/opt/app"}, time=900)
    assert stacks(attr() + event(3, 4, {1: PID, 2: PID, 3: "app"}) + late + event(9, 3, {**SAMPLE, 4: 5})) == {STACK: 1}


def test_build_ids_come_from_the_mapping_or_the_table():
    table = field(7, message({1: 2, 3: bytes.fromhex("aabb0000"), 4: "/opt/app"}))
    for path, wanted in ({6: "/opt/app"}, "aabb0000"), ({6: "/opt/app", 17: "ccdd"}, "ccdd"):
        assert profile_of(attr() + launch(path=path) + event(9, 3, SAMPLE) + table).mappings[0].build_id == wanted


def test_bpf_program_is_named():
    symbol = event(17, 27, {1: 0xffffffffc0001000, 2: 64, 3: 1, 5: "bpf_prog_1_x"})
    data = attr() + symbol + event(9, 3, {1: 0xffffffffc0001008, 2: 0, 3: 0}, misc=1)
    assert stackmill("convert", data, "--to", "folded").stdout == b"swapper;bpf_prog_1_x 1000\n"


def test_cut_file_gives_its_whole_events():
    result = stacks((attr() + launch() + event(9, 3, SAMPLE) * 3)[:-5])
    assert result == {STACK: 2} and warned(result, "cut short")


def test_damaged_event_is_placed():
    head = attr() + launch()
    result = stacks(head + field(2, b"\x1a\x7f") + event(9, 3, SAMPLE))
    assert result == {STACK: 1} and warned(result, f"damaged at byte {len(head)}", " 4 bytes")


def test_output_has_prefixes_and_metadata_and_follows_its_ending():
    recording = sampled_app()
    recording.describe(perf.CMDLINE, ["perf", "record"])
    recording.list_build_id("/opt/app", "ab" * 20)
    stackmill("rewrite", recording, "-o", "out.pb")
    data = Path("out.pb").read_bytes()
    assert proto_events(data, 2)[0].one(7) == md5_prefix("/opt/app")
    assert proto_events(data, 4)[0].one(4) == md5_prefix("app")
    assert Message(data).all(13)[0].all(8)[0].one(1) == b"perf record"
    back = profile_of(data)
    assert back.mappings[0].build_id == "ab" * 20 and back.comments == ["perf-command:perf record"]


def test_every_label_survives():
    fields = (perf.USUAL_FIELDS | perf.CPU | perf.WEIGHT_STRUCT | perf.DATA_SRC | perf.CGROUP | perf.DATA_PAGE_SIZE
              | perf.CODE_PAGE_SIZE)
    recording = running_app(Event(fields=fields))
    recording.cgroup(4, "/work")
    add_sample(recording, cpu=3, weight=7 | 9 << 32, data_source=0x140, cgroup=4, data_page_size=16, code_page_size=32)
    keys = "--label", "cpu,cgroup,code_page_size,data_page_size,cache_latency,total_latency,data_src,timestamp_ns"
    stackmill("rewrite", recording, "-o", "out.pb")
    labels = profile_of("out.pb", *keys).samples[0].labels
    assert labels == profile_of(recording, *keys).samples[0].labels and len(labels) == 9


def test_data_address_is_a_frame_below_the_leaf():
    recording = running_app(Event(fields=perf.USUAL_FIELDS | perf.ADDR))
    recording.mmap(PID, 0x90000, 0x1000, "/opt/table", prot=1)
    add_sample(add_sample(recording, address=0x90008), address=5)
    assert stacks(recording, "--data-addresses") == {f"{STACK};table+0x8": 1, f"{STACK};[unknown]": 1}
    assert "perf record -d" in stackmill("convert", sampled_app(), "--data-addresses", status=1).stderr


def test_lost_samples_can_be_dropped():
    recording = sampled_app()
    recording.lost(5, pid=PID)
    assert stacks(recording)["app;[lost]"] == 5 and stacks(recording, "--drop-lost") == {STACK: 1}


def test_given_build_id_fills_only_a_gap():
    recording = sampled_app()
    recording.kernel()
    recording.mmap(PID, 0x90000, 0x1000, "/lib/own.so", build_id="cc" * 20)
    recording.sample(PID, perf.KERNEL_START, 0x90008)
    given = "--build-id=/opt/app=AB12", "--build-id=/lib/own.so=dd", "--build-id=[kernel.kallsyms]=ee"
    assert {m.path: m.build_id for m in profile_of(recording, *given).mappings} == {
        "/opt/app": "ab12", "/lib/own.so": "cc" * 20, "[kernel.kallsyms]_text": "ee"}
    assert "PATH=BUILD_ID" in stackmill("convert", recording, "--build-id", "/opt/app=xyz", status=2).stderr
