"""The page, driven in a browser, and the still picture."""

import re
from pathlib import Path
from xml.etree import ElementTree

from support import lines
from support import recording as perf
from support.app import PID, add_sample, running_app
from support.browser import drive
from support.recording import Event
from support.tools import stackmill

STACKS = b"main;parse;scan 50\nmain;parse;parse;scan 10\nmain;draw;scan 30\nmain 10\n"
HOSTILE = "</script><img src=x onerror=alert(1)><!--]]>&amp\x1b[2J\"'"
STATUS = "read", "#status"


def page(*arguments):
    stackmill("convert", *arguments, "-o", "flame.html")


def test_click_zooms_and_escape_goes_back():
    page(STACKS)
    answers = drive(STATUS, ("zoom", 0.7, 2), STATUS, ("hover", 0.1, 3), ("read", "#tooltip div"),
                    ("press", "Escape"), ("hover", 0.1, 2), ("read", "#tooltip div"))
    assert answers == [["all · 100 (100.00%)"], ["draw · 30 (30.00%), self 0"], ["scan", "30 (30.00%), self 30"],
                       ["parse", "60 (60.00%), self 0"]]


def test_search_counts_a_sample_once_and_takes_any_text():
    page(STACKS)
    assert drive(("search", "pars"), ("read", "#matched"), ("search", "^(draw|scan)$"), ("read", "#matched"),
                 ("search", "scan("), ("read", "#matched")) == [
        ["60.00% matched"], ["90.00% matched"], ["0.00% matched"]]


def test_keyboard_reaches_a_function_and_its_callers():
    page(STACKS)
    keys = [("press", key) for key in ("ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown")]
    here, callee, caller, theme = drive(*keys, STATUS, ("press", "c"), STATUS, ("press", "ArrowDown"), STATUS,
                                        ("press", "t"), ("evaluate", "document.documentElement.className"))
    assert (here, callee, caller) == (["scan · 30 (30.00%), self 30"], ["scan · 90 (90.00%)"], ["parse · 60 (60.00%)"])
    assert theme == "dark"


def test_table_sorts_and_counts_recursion_once():
    page(STACKS)
    names, totals = ("read", "tbody td:nth-child(5)"), ("read", "tbody td:nth-child(3)")
    assert drive(("click", "#view-table"), names, ("click", "th:nth-child(3) button"), names, totals) == [
        ["scan", "main", "parse", "draw"], ["main", "scan", "parse", "draw"], ["100", "90", "60", "30"]]


def test_events_threads_and_notes():
    fields = perf.USUAL_FIELDS | perf.ID
    recording = running_app(Event(fields=fields), Event("faults", config=2, fields=fields))
    recording.comm(PID, "helper", tid=8)
    add_sample(add_sample(add_sample(recording), event=1, period=7), event=1, tid=8, period=5)
    recording.lost(1, event=0, pid=PID)
    page(recording)
    *totals, notes = drive(STATUS, ("choose", "#metric", "faults"), STATUS, ("choose", "#thread", "helper"), STATUS,
                           ("click", "#notes-toggle"), ("read", "#notes li"))
    assert totals == [["all · 2 µs (100.00%)"], ["all · 12 (100.00%)"], ["all · 5 (100.00%)"]]
    assert any("25.0% of samples were lost" in note for note in notes)


def test_hover_tells_file_line_and_inlining():
    page(lines.sample_functions(lines.build()))
    (source,), (status,) = drive(("hover", 0.02, 1), ("read", "#tooltip"), ("click", "#view-table"),
                                 ("click", "tbody button:text-is('leaf')"), STATUS)
    assert re.search(r"\.c:\d+", source) and "inlined" in status and "leaf.h:" in status


def test_hostile_name_stays_text():
    page(f"{HOSTILE} 5\n".encode(), "--title", HOSTILE)
    assert drive(("click", "#view-table"), ("evaluate", "document.querySelector('tbody button').textContent"),
                 ("evaluate", "[document.images.length, document.querySelector('h1').textContent]")) == [
        HOSTILE, [0, HOSTILE]]
    assert b"\x1b" not in Path("flame.html").read_bytes()


def test_comparison_tells_the_change():
    stackmill("diff", STACKS, STACKS + b"main;draw;scan 20\n", "-o", "flame.html")
    assert drive(("zoom", 0.7, 2), STATUS) == [["draw · 50 (41.67%), self 0 · +20, from 30"]]


def boxes_of(path):
    groups = ElementTree.parse(path).getroot().findall("{*}g")
    return {group.find("{*}title").text: group.find("{*}rect").attrib for group in groups}


def test_picture_is_to_scale_and_names_stay_text():
    stackmill("convert", f"main;{HOSTILE} 75\nmain 25\n".encode(), "-o", "flame.svg")
    shown = HOSTILE.replace("\x1b", "\\x1b")
    assert {title: round(float(box["width"]) / 11.8) for title, box in boxes_of("flame.svg").items()} == {
        "all (100, 100.00%)": 100, "main (100, 100.00%)": 100, f"{shown} (75, 75.00%)": 75}


def test_picture_of_a_comparison_is_red_and_blue():
    stackmill("diff", b"a 5\nb 5\n", b"a 8\nb 2\n", "-o", "flame.svg")
    assert {title[0]: box["fill"][4:].split(",")[0] for title, box in boxes_of("flame.svg").items()
            if not title.startswith("all")} == {"a": "2", "b": "215"}
