"""Time in the page: a chosen range must have just the samples that its flag selects."""

import json
import random
import re
from pathlib import Path

import pytest

from support.app import APP, PID, running_app
from support.browser import in_every_browser, open_page
from support.tools import stackmill

MILLISECOND, START = 10**6, 5 * 10**9 + 12345


def eventful(seconds=6, start=START, seed=1):
    """Samples on and just before the edges of buckets, out of order, in three threads, with losses."""
    chance, recording = random.Random(seed), running_app()
    recording.comm(PID, "helper", tid=8)
    times = [0, *(chance.randrange(1, seconds * 50) * 20 * MILLISECOND - chance.randrange(2) for _ in range(900))]
    for number, time in enumerate(times[::-1]):
        recording.sample(PID, APP + chance.randrange(8), APP + 0x101 + time // 10**9 % 4, time=start + time,
                         tid=chance.choice([PID, PID, 8, 9]), period=chance.randrange(1, 4))
        if number % 30 == 0:
            recording.lost(2, pid=PID, time=start + time)
    return recording


def assert_page_agrees_with_its_flag(page, *arguments):
    flag = page.text("#range").split()
    rows = json.loads(stackmill("top", *arguments, *flag, "--weight", "samples", "--json", "-n", 100).stdout)["rows"]
    cells = [page.read(f"#functions td:nth-child({number})") for number in (5, 1, 3)]
    assert rows and {name: (int(own), int(total)) for name, own, total in zip(*cells)} == {
        row["name"]: (row["self"], row["total"]) for row in rows}
    return flag[1]


def table_of(browser, *arguments):
    stackmill("convert", *arguments, "--weight", "samples", "-o", "flame.html")
    return open_page(browser, fragment="#view=table")


@in_every_browser
def test_every_way_to_choose_a_range_has_the_totals_of_its_flag(browser):
    recording = eventful()
    page = table_of(browser, recording)
    whole = page.text()
    page.drag("#whole .track", [0.6, 0.5], [0.25, 0.5])
    assert re.fullmatch(r"\+1\.\d+,\+3\.\d+999", assert_page_agrees_with_its_flag(page, recording))
    assert "[lost]" in page.read("td.name")

    page.click("#show-heat")
    page.drag("#heat-map", [0.25, 0.21], [0.4, 0.49])
    assert assert_page_agrees_with_its_flag(page, recording) == "+1.2,+2.499999999"
    page.press("]")
    assert assert_page_agrees_with_its_flag(page, recording) == "+2.5,+3.799999999"
    page.back()
    assert page.text("#range") == "--time +1.2,+2.499999999"

    page.click("#show-threads")
    assert page.read(".lane small:not(.share)")[0] == "7"
    assert sorted(page.read(".lane span")) == ["app", "app", "helper"]
    page.drag("#threads .track", [0.7, 0.5], [0.9, 0.5])
    page.click(".lane")
    assert assert_page_agrees_with_its_flag(page, recording, "--tid", PID).startswith("+4.")
    page.click(".lane")

    page.fill("#range", "0.5,1")
    page.press("Enter", "Tab")
    assert assert_page_agrees_with_its_flag(page, recording) == "+0.5,+0.999999999"
    in_range = page.text()
    assert [page.press(key) or page.text() for key in ("1", "2", "Escape")] == [in_range, in_range, whole]
    assert in_range != whole


@pytest.mark.parametrize("inputs, options", [
    ([eventful(), eventful(600, 9 * START, seed=2)], []),
    ([eventful(600), eventful(seed=2)], ["--focus", "0x10[12]$"]),
    ([eventful(10**6)], ["--comm", "helper"]),
], ids=["merged", "focused", "long"])
def test_time_outlasts_merging_and_filters(inputs, options):
    page = table_of("chromium", *inputs, *options)
    page.drag("#whole .track", [0.003, 0.5], [0.4, 0.5])
    assert_page_agrees_with_its_flag(page, *inputs, *options)


def test_part_keeps_the_time_of_its_recording():
    recording = eventful()
    recording.sample(99, APP, time=START - 10**9)
    stackmill("convert", recording, "--split", "--to", "html", "--weight", "samples", "-o", "parts")
    page = open_page("chromium", f"parts/app.{PID}.html", "#view=table&time=%2B0,%2B2")
    assert assert_page_agrees_with_its_flag(page, recording, "--pid", PID) == "+1,+1.999999999"


def page_bytes(*arguments):
    stackmill("convert", *arguments, "-o", "flame.html")
    return Path("flame.html").read_bytes()


def test_order_of_inputs_does_not_show():
    short, long = eventful(), eventful(600, seed=2)
    assert page_bytes(short, long, "-j", 1) == page_bytes(long, short, "-j", 2)


def test_size_does_not_follow_the_length():
    def steady(seconds):
        recording = running_app()
        for number in range(seconds * 200):
            recording.sample(PID, APP, time=START + number * 5 * MILLISECOND)
        return recording

    assert len(page_bytes(steady(200))) == pytest.approx(len(page_bytes(steady(20))), abs=100)


def test_profile_without_time_has_no_tracks():
    assert table_of("chromium", b"main 1\n").read("#time") == []
