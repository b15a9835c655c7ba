"""The page's views and controls, driven in browsers, and the still picture."""

import re
from pathlib import Path
from xml.etree import ElementTree

from support import lines
from support import recording as perf
from support.app import PID, add_sample, running_app
from support.browser import in_every_browser, open_page
from support.recording import KERNEL_START, Event, Recording
from support.tools import stackmill

STACKS = b"main;parse;scan 50\nmain;parse;parse;scan 10\nmain;draw;scan 30\nmain 10\n"
HOSTILE = "</script><img src=x onerror=alert(1)><!--]]>&amp\x1b[2J\"'"
ALL, DRAW = "all · 100 (100.00%)", "draw · 30 (30.00%), self 0"


def page_of(browser, *arguments, command="convert", **options):
    stackmill(command, *arguments, "-o", "flame.html")
    return open_page(browser, **options)


def walk(page, *keys):
    """The status after each key."""
    return [page.press(key) or page.text() for key in keys]


def column(page, number, table="#functions"):
    return page.read(f"{table} td:nth-child({number})")


@in_every_browser
def test_zoom_outlasts_other_views_and_escape_undoes_one(browser):
    page = page_of(browser, STACKS)
    page.zoom(0.1, 1)
    page.zoom(0.7, 2)
    assert page.text() == DRAW
    page.press("4", "2", "1")
    page.hover(0.1, 3)
    assert page.read("#tooltip div") == ["scan", "30 (30.00%), self 30"]
    assert walk(page, "Escape", "Escape") == ["main · 100 (100.00%), self 10", ALL]
    page.hover(0.1, 2)
    assert page.read("#tooltip div") == ["parse", "60 (60.00%), self 0"]


@in_every_browser
def test_address_and_history_keep_the_view(browser):
    recording = running_app()
    recording.comm(PID, "helper", tid=8)
    page = page_of(browser, add_sample(add_sample(recording), tid=8, period=500))

    def seen():
        return page.read("#search, #matched, #status"), page.evaluate("thread.selectedOptions[0].text")

    views = [seen()]
    for step in (lambda: page.choose("#thread", "helper"), lambda: page.zoom(0.5, 2),
                 lambda: page.fill("#search", "0x100")):
        step()
        views.append(seen())
    assert views[3] == (["100.00% matched", "0x100", "app+0x10 · 500 ns (100.00%), self 500 ns · /opt/app"], "helper")
    page.reload()
    for view in views[:0:-1]:
        assert seen() == view
        page.back()
    assert seen() == views[0]
    page.forward()
    assert seen() == views[1]

    nonsense = "#view=constructor&flame=zz.-.&time=x&event=y&sort=z&tracks=w"
    assert open_page(browser, fragment=nonsense).text() == "all · 1.5 µs (100.00%)"


@in_every_browser
def test_search_is_literal_counts_a_sample_once_and_steps(browser):
    page = page_of(browser, STACKS + b"AsyncTask$2;chrome+0x3b4ed03 100\n")

    def found(text):
        page.fill("#search", text)
        return page.read("#found output")

    assert found("AsyncTask$2") == found("chrome+0x3b4ed03") == ["50.00% matched", "1 match"]
    assert found("[kernel.kallsyms]") == found("^draw") == ["0.00% matched", "none in this view"]
    assert found("pars") == ["30.00% matched", "1 match"]
    assert found("scan") == ["45.00% matched", "3 matches"]
    assert [status.split(" (")[0] for status in walk(page, *["Enter"] * 4)] == [
        "scan · 50", "scan · 30", "scan · 10", "scan · 50"]
    page.click("#previous")
    assert page.text("#match-count") == "3 of 3"
    page.click("#regex")
    assert found("^(draw|scan)$") == ["45.00% matched", "3 matches"]
    assert found("scan(")[0] == "not a regular expression"


@in_every_browser
def test_keys_follow_a_click_into_callers_callees_and_leaves(browser):
    page = page_of(browser, STACKS)
    page.click("#view-flame")
    assert walk(page, "ArrowDown", "ArrowDown", "ArrowRight", "Enter")[-2:] == [DRAW, DRAW]
    page.hover(0.1, 2)
    assert page.read("#tooltip div")[0] == "draw"
    assert walk(page, "ArrowDown", "c", "ArrowUp", "ArrowRight") == [
        "scan · 30 (30.00%), self 30", "scan · 90 (90.00%), self 90", "parse · 60 (60.00%)", "draw · 30 (30.00%)"]
    assert walk(page, "c", "ArrowDown", "ArrowUp", "ArrowUp") == [
        DRAW, "scan · 30 (30.00%), self 30", DRAW, "main · 30 (30.00%)"]
    assert walk(page, "2", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowDown") == [
        ALL, "scan · 90 (90.00%)", "main · 10 (10.00%)", "scan · 90 (90.00%)", "parse · 60 (60.00%)"]
    page.press("t")
    assert page.evaluate("document.documentElement.className") == "dark"


@in_every_browser
def test_table_sorts_counts_recursion_once_and_fits_a_phone(browser):
    page = page_of(browser, STACKS, fragment="#view=table")
    assert column(page, 5) == ["scan", "main", "parse", "draw"]
    page.click("th:nth-child(3) button")
    assert list(zip(column(page, 5), column(page, 3))) == [
        ("main", "100"), ("scan", "90"), ("parse", "60"), ("draw", "30")]

    page = page_of(browser, b"a_long_name_" * 8 + b" 1\n", fragment="#view=table", width=390)
    page.press("ArrowDown")
    assert page.evaluate("document.querySelector('td.name').clientWidth") > 200
    assert page.text().endswith("self 1") and page.evaluate("""["html", "#status", "td.name button"]
        .map((selector) => document.querySelector(selector))
        .every((one) => one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight)""")


@in_every_browser
def test_events_threads_and_notes(browser):
    fields = perf.USUAL_FIELDS | perf.ID
    recording = running_app(Event(fields=fields), Event("faults", config=2, fields=fields))
    for tid, period in (8, 5), (9, 3):
        recording.comm(PID, "helper", tid=tid)
        add_sample(recording, event=1, tid=tid, period=period)
    add_sample(recording)
    recording.lost(1, event=0, pid=PID)
    page = page_of(browser, recording)
    assert page.text() == "all · 2 µs (100.00%)"
    for menu, label, total in ("#event", "faults", 8), ("#thread", "helper 9", 3), ("#thread", "helper (all 2)", 8):
        page.choose(menu, label)
        assert page.text() == f"all · {total} (100.00%)"
    page.click("#notes-toggle")
    assert any("25.0% of samples were lost" in note for note in page.read("#notes li"))


def test_app_and_kernel_go_by_their_usual_names():
    recording = Recording()
    recording.kernel()
    recording.comm(PID, "com.example.app")
    recording.mmap(PID, 0x10000, 0x10000, "/system/framework/arm64/boot.oat")
    add_sample(add_sample(recording)).sample(PID, KERNEL_START + 8)
    page = page_of("chromium", recording, "--symbols", "none", fragment="#view=table")
    assert page.text("h1") == "com.example.app" and set(column(page, 6)) == {"boot.oat", "[kernel.kallsyms]"}
    page.fill("#search", "[kernel.kallsyms]")
    assert page.text("#matched") == "33.33% matched"


@in_every_browser
def test_source_is_in_the_page_only_when_asked_for(browser):
    program = lines.build()
    recording, size = lines.sample_functions(program), len(lines.functions(program)["outer"])
    source = Path("src/leaf.h").read_text().splitlines()
    page = page_of(browser, recording, "--weight", "samples", fragment="#view=source&function=leaf")
    values = dict(zip(column(page, 3, "#lines"), column(page, 1, "#lines")))
    assert values and f"self {sum(map(int, values.values()))}" in page.text()
    assert "--embed-source" in page.text("#hints") and not page.read("#code td")
    assert not any(source[int(number) - 1].strip() in Path("flame.html").read_text() for number in values)
    page.press("3")
    assert re.search(r"leaf\.h:\d+ · inlined", page.text())

    page = page_of(browser, recording, "--weight", "samples", "--embed-source", fragment="#view=source&function=leaf")
    numbers = column(page, 3, "#lines")
    assert {number: own for number, own in zip(numbers, column(page, 1, "#lines")) if own} == values
    assert column(page, 4, "#lines") == [source[int(number) - 1] for number in numbers]
    assert page.read("#code h2") == ["Inlined into outer"] and not page.read("#hints p")
    # Every byte has a sample, so each instruction has as many as it is long.
    starts = [int(address, 16) for address in column(page, 3, "#code")]
    assert starts[0] == lines.functions(program)["outer"].start
    assert [int(own) for own in column(page, 1, "#code")] == [
        end - start for start, end in zip(starts, [*starts[1:], starts[0] + size])]
    page.click("#lines .hottest")
    assert sum(map(int, column(page, 1, "#code .chosen"))) == max(map(int, values.values()))


def test_only_a_page_takes_source():
    assert "for a page" in stackmill("convert", STACKS, "--embed-source", "-o", "flame.svg", status=2).stderr


@in_every_browser
def test_hostile_name_stays_text(browser):
    page = page_of(browser, f"{HOSTILE} 5\n".encode(), "--title", HOSTILE, fragment="#view=table")
    page.click("td.name")
    page.press("5")
    page.reload()
    assert page.evaluate("[document.images.length, title.textContent, window['source-name'].textContent]") == [
        0, HOSTILE, HOSTILE]
    assert b"\x1b" not in Path("flame.html").read_bytes()


@in_every_browser
def test_comparison_shows_what_vanished_and_matches_builds(browser):
    Path("old.folded").write_text("main;steady 50\nmain;load;gone 30\nmain;JS:~fib /a/n.js:1:13 20\n")
    Path("new.folded").write_text("main;steady 51\nmain;JS:*fib /b/n.js:2:13 25\n")
    page = page_of(browser, "old.folded", "new.folded", command="diff")
    assert page.text("#sides") == "old.folded → new.folded"
    page.zoom(0.95, 3)
    assert page.text() == "gone · 0 (0.00%), self 0 · vanished: -30, from 30"
    assert walk(page, "c", "ArrowUp")[1] == "load · 0 (0.00%) · vanished: -30, from 30"
    page.press("4")
    assert list(zip(column(page, 5), column(page, 1)))[:3] == [("gone", "-30"), ("JS:fib n.js", "+5"), ("steady", "+1")]
    page.fill("#search", "gone")
    assert page.text("#matched") == "0.00% matched, from 30.00%"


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
