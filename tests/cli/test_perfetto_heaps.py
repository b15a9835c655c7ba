"""Native heap dumps and Java heap graphs in Perfetto traces."""

from pathlib import Path

import pytest
from support.app import sampled_app, warned
from support.pprof import Profile
from support.tools import folded, pprof, stackmill
from support.trace import SECOND, deobfuscation, heap_graph, message, process, started, task_ended

JAVA_FRAME, JNI_GLOBAL = 3, 1


def three_dumps():
    trace, writer = started()
    trace += writer.dump({"main;a": (1, 100, 0, 0)}, 1 * SECOND)
    trace += writer.dump({"main;a": (3, 300, 1, 100), "main;b": (5, 50, 0, 0)}, 2 * SECOND)
    trace += writer.dump({"main;b": (5, 50, 5, 50)}, 3 * SECOND)
    trace += writer.dump({"main;c": (2, 8, 1, 4)}, 1 * SECOND, heap="arena")
    return trace + process(9, "other") + writer.dump({"main;a": (1, 1000, 0, 0)}, 1 * SECOND, pid=9)


def sizes(*arguments):
    return folded(*arguments, weight="period")


def test_the_last_dump_of_each_heap_is_labelled_and_never_summed():
    profile = pprof(three_dumps())
    assert profile.types == [("alloc_objects", "count"), ("objects", "count"), ("alloc_space", "bytes"),
                             ("space", "bytes")]
    assert profile.default_type == "space"
    assert {(s.labels["pid"], s.labels["heap"], s.frames[0].lines[0].name): s.values for s in profile.samples} == {
        (7, "libc.malloc", "a"): [3, 2, 300, 200], (7, "libc.malloc", "b"): [5, 0, 50, 0],
        (7, "arena", "c"): [2, 1, 8, 4], (9, "libc.malloc", "a"): [1, 1, 1000, 1000]}


def test_a_dump_has_a_process_and_a_time_but_no_thread():
    (sample,) = pprof(three_dumps(), "--comm", "other", "--label", "pid,tid,comm,heap,timestamp_ns").samples
    assert sample.labels == {"pid": 9, "comm": "other", "heap": "libc.malloc", "timestamp_ns": SECOND}


@pytest.mark.parametrize("view, value", [("alloc_objects", 3), ("objects", 2), ("alloc_space", 300), ("space", 200)])
def test_each_view_can_be_folded(view, value):
    assert sizes(three_dumps(), "--event", view)["app;main;a"] == value


@pytest.mark.parametrize("choice, live", [
    ("--dump 1", 100), ("--dump 2", 250), ("--dump 2.9", 250), ("--dump +0.5", 100), ("--dump 2000000000", 250),
    ("--time ,2", 250),
])
def test_choosing_a_dump(choice, live):
    assert sizes(three_dumps(), "--heap", "libc.malloc", "--pid", 7, *choice.split()).total() == live


@pytest.mark.parametrize("options, status, words", [
    ("--dump 4", 1, "more than 3"), ("--dump 0.5", 1, "by that time"), ("--dump 0", 2, "--dump expects"),
    ("--heap stack", 1, "libc.malloc, arena"), ("--tid 7", 1, "which thread"), ("--cpu 0", 1, "which thread or CPU"),
    ("--event cycles", 1, "alloc_objects"),
])
def test_choices_that_cannot_be_met(options, status, words):
    assert words in stackmill("convert", three_dumps(), *options.split(), status=status).stderr


def test_only_heaps_have_dumps():
    trace, writer = started()
    for recording in sampled_app(), trace + writer.sample(["f"]):
        assert "no heap dumps" in stackmill("convert", recording, "--dump", 1, status=1).stderr


def test_split_gives_each_dump_and_only_its_own_columns():
    trace, writer = started()
    trace = three_dumps() + trace + writer.sample(["main", "a"])
    stackmill("convert", trace, "--split", "--focus", "main")
    totals = {path.name: Profile(path.read_bytes()).totals for path in Path("profiles").iterdir()}
    assert totals == {"app.7.pb.gz": [1, 1], "app.7.arena.1.pb.gz": [2, 1, 8, 4],
                      "app.7.libc.malloc.1.pb.gz": [1, 1, 100, 100], "app.7.libc.malloc.2.pb.gz": [8, 7, 350, 250],
                      "app.7.libc.malloc.3.pb.gz": [8, 2, 350, 200], "other.9.libc.malloc.1.pb.gz": [1, 1, 1000, 1000]}
    stackmill("convert", trace, "--split", "--event", "alloc_space", "-o", "heaps")
    assert len(list(Path("heaps").iterdir())) == 5


def test_a_dump_counts_once_it_is_closed():
    trace, writer = started()
    early = message({1: 7, 2: message({1: 1, 2: 64, 5: 1}), 9: SECOND, 11: "h"})
    trace += writer.packet({37: message({5: early, 6: True})})
    trace += writer.dump({"late": (), "next": (1, 32)}, heap="h")
    result = sizes(trace + writer.dump({"late": (9, 999)}, 2 * SECOND, heap="h", continued=True))
    assert result == {"app;late": 64, "app;next": 32} and warned(result, "ends inside a heap dump: pid 7")


def test_the_tables_of_android_10_end_with_their_dump():
    trace, writer = started()
    for name, time in ("first", 1), ("second", 2):
        trace += writer.packet({37: message({5: message({1: 7, 2: message({1: 1, 2: 10, 5: 1}), 9: time}), 6: 1})})
        trace += writer.packet({37: message({1: [message({1: 1, 2: name}), message({1: 2, 2: "lib.so"})],
                                             2: message({1: 1, 2: 1, 3: 1}), 3: message({1: 1, 2: 1}),
                                             4: message({1: 1, 7: 2})})})
    assert sizes(trace, "--heap", "unknown") == {"app;first": 10, "app;second": 10}


@pytest.mark.parametrize("interval, count", [(4096, 6), (None, 0)])
def test_dump_at_max(interval, count):
    trace, writer = started()
    peak = message({1: writer.stack(["f"]), 8: 900, 9: 6, 3: 500})
    assert pprof(trace + writer.dump({}, more={2: peak, 13: interval})).totals == [count, count, 900, 900]


def test_art_never_frees():
    trace, writer = started()
    assert pprof(trace + writer.dump({"f": (4, 40, 1, 10)}, heap="com.android.art")).totals == [4, 4, 40, 40]


def test_a_total_that_fell_is_ignored_unless_the_process_is_new():
    trace, writer = started()
    trace += writer.dump({"f": (4, 40)}, 10) + writer.dump({"f": (1, 10)}, 30)
    result = sizes(trace)
    assert result == {"app;f": 40} and warned(result, "lower totals", "1 in pid 7")
    assert sizes(trace + task_ended(20, 7)) == {"app;f": 40, ":7;f": 10}


@pytest.mark.parametrize("flag, words", [
    ({8: 1}, ["corrupted", "ended early"]), ({7: 1}, ["overran", "shmem_size_bytes"]), ({14: 1}, ["overran"]),
    ({4: 1}, ["concurrent", "stop the other"]), ({10: 1}, ["guardrail"]),
])
def test_health(flag, words):
    trace, writer = started()
    trace += writer.dump({"f": (1, 1)}) + writer.dump({}, pid=9, more=flag)
    assert warned(sizes(trace), "pid 9", *words) and not sizes(trace, "--pid", 7).warnings


def test_a_gap_between_packets():
    trace, writer = started()
    assert warned(sizes(trace + writer.dump({"f": (1, 1)}) + writer.packet({37: message({7: 4})})), "missing", ": 3 ")


def paths(graph, *options):
    return {stack.removeprefix("app;"): size for stack, size in sizes(started()[0] + graph, *options).items()}


def test_objects_hang_under_their_shortest_path_and_ties_go_by_name():
    types = {1: ("B", 1), 2: ("A", 2), 3: ("Item", 10), 4: ("Far", 100)}
    objects = {1: (1, [3, 4]), 2: (2, [3, 5, 0]), 3: (3, [4]), 4: (4, [1]), 5: (3, [], {3: 30}), 6: (4, [1])}
    graph = heap_graph(objects, types, {1: JNI_GLOBAL, 2: JAVA_FRAME})
    assert paths(graph) == {"A [ROOT_JAVA_FRAME]": 2, "A [ROOT_JAVA_FRAME];Item": 40,
                            "B [ROOT_JNI_GLOBAL]": 1, "B [ROOT_JNI_GLOBAL];Far": 100}
    assert paths(graph, "--event", "objects", "--heap", "java-heap")["A [ROOT_JAVA_FRAME];Item"] == 2


@pytest.mark.parametrize("kind, is_kept", [(8, True), (9, False), (10, False), (11, False)])
def test_only_a_soft_reference_keeps_its_referent(kind, is_kept):
    types = {1: ("Ref", 1, {5: 2, 6: [1], 7: kind}), 2: ("Base", 1, {6: [2]}), 3: ("Queue", 1), 4: ("Target", 1)}
    fields = [message({1: 1, 2: "Ref.queue"}), message({1: 2, 2: "java.lang.Object java.lang.ref.Reference.referent"})]
    graph = heap_graph({1: (1, [2, 3]), 2: (3, []), 3: (4, [])}, types, {1: JAVA_FRAME}, more={4: fields})
    assert {path.split(";")[-1] for path in paths(graph) if ";" in path} == {"Queue", "Target" if is_kept else "Queue"}


def test_continued_packets_deltas_bases_and_the_zygote():
    first = heap_graph({100: (1, [1], {6: 100, 10: [102]})}, {}, {100: JAVA_FRAME}, more={5: 1, 6: 0})
    objects = [message({7: 1, 2: 2}), message({7: 1, 2: 2}), message({7: 1, 2: 2, 9: 2}), message({7: 1, 2: 2})]
    second = heap_graph({}, {1: ("a[]", 1), 2: ("java.lang.Class<a>", 10)}, {}, more={2: objects, 6: 1})
    assert paths(first + second + deobfuscation("any", "a", "Shop")) == {
        "Shop[] [ROOT_JAVA_FRAME]": 1, "Shop[] [ROOT_JAVA_FRAME];java.lang.Class<Shop>": 20,
        "java.lang.Class<Shop> [ROOT_VM_INTERNAL]": 20}


def test_native_memory_goes_under_its_owner():
    names = ["java.lang.ref.Reference.referent", "sun.misc.Cleaner.thunk", "sun.misc.Cleaner.next",
             "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0"]
    types = {1: ("Bitmap", 8), 2: ("sun.misc.Cleaner", 1, {6: [1, 2, 3]}), 3: ("Thunk", 1, {6: [4]}),
             4: ("Registry", 1)}
    objects = {1: (1, []), 2: (2, [1, 3, 0]), 3: (3, [4]), 4: (4, [], {8: 5001}), 5: (2, [1, 3, 5])}
    fields = [message({1: id, 2: name}) for id, name in enumerate(names, 1)]
    assert paths(heap_graph(objects, types, {1: JAVA_FRAME}, more={4: fields})) == {
        "Bitmap [ROOT_JAVA_FRAME]": 8, "Bitmap [ROOT_JAVA_FRAME];[native] Bitmap [ROOT_JAVA_FRAME]": 5000}


def test_each_graph_stands_alone():
    graphs = b"".join(heap_graph({1: (1, [])}, {1: (name, 1)}, {1: JAVA_FRAME}, time=time)
                      for time, name in ((1, "Old"), (2, "New")))
    assert (paths(graphs), paths(graphs, "--dump", 1)) == ({"New [ROOT_JAVA_FRAME]": 1}, {"Old [ROOT_JAVA_FRAME]": 1})


def test_an_incomplete_graph():
    result = sizes(started()[0] + heap_graph({1: (1, [])}, {}, {}, more={5: 1}))
    assert result == {"app;ERROR: INCOMPLETE GRAPH (try increasing buffer size)": 1} and warned(result, "size_kb")


def test_a_long_list_keeps_its_total():
    profile = pprof(heap_graph({id: (1, [id + 1]) for id in range(1, 5001)}, {1: ("Node", 2)}, {1: JAVA_FRAME}))
    assert profile.totals == [5000, 10000] and max(len(sample.frames) for sample in profile.samples) == 1001
    assert warned(profile, "more than 1000", "3999 in pid 7")
