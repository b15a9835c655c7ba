"""Recordings on which a quadratic step would take hours or gigabytes, in every way that reads them."""

import gzip
import json
import sqlite3
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.app import APP, PID, running_app, stacks
from support.browser import open_page
from support.simpleperf import blocks
from support.tools import stackmill

PAGE, LIBRARIES = 0x1000, 1 << 32


def many_mappings():
    """From the top down, as mmap() gives them, with a sample after each. There is no FINISHED_ROUND."""
    recording, expected = running_app(), Counter()
    for number in range(100_000):
        start = LIBRARIES - number * PAGE
        recording.mmap(PID, start, PAGE, f"/lib/{number}.so")
        recording.sample(PID, start + 8)
        expected[f"app;{number}.so+0x8"] += 1
    return recording, expected


def many_forks():
    """Each child changes its copy of 1,000 mappings, and none exits."""
    recording, expected = running_app(), Counter()
    for number in range(1000):
        recording.mmap(PID, LIBRARIES + number * PAGE, PAGE, f"/lib/{number}.so")
    for child in range(1000, 101_000):
        recording.fork(child, PID)
        recording.mmap(child, LIBRARIES + (child + 1) % 1000 * PAGE, PAGE, "/lib/own.so")
        recording.sample(child, LIBRARIES + child % 1000 * PAGE + 8)
        expected[f"app;{child % 1000}.so+0x8"] += 1
        if child % 5000 == 0:
            recording.finished_round()
    return recording, expected


def backwards_in_time():
    """With no FINISHED_ROUND, the last record of the file is the first."""
    recording = running_app()
    for number in range(200_000, 0, -1):
        recording.sample(PID, APP + number % 4, time=2 * 10**9 + number)
    return recording, {f"app;app+{offset:#x}": 50_000 for offset in range(4)}


@pytest.mark.parametrize("make", [many_mappings, many_forks, backwards_in_time])
def test_recording(make):
    recording, expected = make()
    Path("perf.data").write_bytes(recording.as_file())
    assert stacks("perf.data") == expected
    assert stacks("-", "--label", "timestamp_ns", input=recording.as_pipe()) == expected
    assert stacks("perf.data", "perf.data") == {stack: 2 * count for stack, count in expected.items()}
    stackmill("rewrite", "perf.data", "--remap", "--discard-unused", "-o", "small.data")
    assert stacks("small.data") == expected
    stackmill("convert", "-o", "named.pb.gz")
    assert stacks("named.pb.gz").total() == sum(expected.values())
    assert len(blocks(stackmill("report-sample", "--remove-gaps", 0).stdout, "sample")) == sum(expected.values())


def firefox_depths(path):
    (thread,), depths = json.loads(gzip.decompress(Path(path).read_bytes()))["threads"], []
    for prefix in thread["stackTable"]["prefix"]:
        depths.append(1 if prefix is None else depths[prefix] + 1)
    return sorted(depths[stack] for stack in thread["samples"]["stack"])


def test_recursion_sampled_at_many_depths():
    lines = {"main;" + "again;" * depth + "leaf": 1 for depth in range(10_000, 0, -10)}
    Path("deep.folded").write_text("".join(f"{stack} 1\n" for stack in lines))
    for ending in "html", "svg", "json.gz", "db", "pb.gz":
        stackmill("convert", "deep.folded", "-o", f"deep.{ending}")
    assert stacks("deep.pb.gz") == lines
    rows = json.loads(stackmill("top", "deep.pb.gz", "--json").stdout)["rows"]
    assert {row["name"]: (row["self"], row["total"]) for row in rows} == {
        "leaf": (1000, 1000), "again": (0, 1000), "main": (0, 1000)}

    page = open_page("chromium", "deep.html", "#search=leaf")
    assert page.read("#found output") == ["100.00% matched", "1000 matches"]
    titles = [title.text for title in ElementTree.parse("deep.svg").iterfind(".//{*}g/{*}title")]
    assert sum(title.startswith("again") for title in titles) >= 9_990 and "main" in titles[1]

    assert firefox_depths("deep.json.gz") == sorted(stack.count(";") + 1 for stack in lines)
    depths = sqlite3.connect("deep.db").execute(
        "SELECT depth + 1 FROM perf_sample JOIN stack_profile_callsite c ON c.id = callsite_id ORDER BY 1")
    assert [depth for depth, in depths] == firefox_depths("deep.json.gz")
