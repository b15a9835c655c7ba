"""The Firefox output, as the Firefox Profiler's own program reads it."""

import json
import os
import subprocess
import tempfile
import time

import pytest

from support.app import PID, add_sample, running_app
from support.recording import Event
from support.tools import ROOT, stackmill, unavailable

PROFILER = ROOT / "node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js"
MILLISECOND = 10**6


def summary_of(path):
    """Its `load` gives the daemon only half a second to start, so this starts one and waits as long as it takes."""
    if not PROFILER.exists():
        unavailable("@firefox-devtools/profiler-cli is not installed")
    with tempfile.TemporaryDirectory() as sessions:  # a socket's path must be short
        settings = {**os.environ, "PROFILER_CLI_SESSION_DIR": sessions, "PROFILER_CLI_NO_SYMBOLICATE": "1"}
        daemon = subprocess.Popen(["node", PROFILER, "--daemon", os.path.abspath(path), "--session", "s"], env=settings)
        try:
            # This file is the last of the session to appear.
            while not os.path.exists(f"{sessions}/current.txt"):
                assert daemon.poll() is None
                time.sleep(0.05)
            for _ in range(30):
                asked = subprocess.run(["node", PROFILER, "profile", "info", "--json", "--session", "s"], env=settings,
                                       capture_output=True, text=True)
                if not asked.returncode:
                    return json.loads(asked.stdout)
            pytest.fail(asked.stderr)
        finally:
            daemon.terminate()
            daemon.wait()


def two_threads(event, period):
    """One runs for 200 ms. The other runs twice for 20 ms, and sleeps between."""
    recording = running_app(event)
    recording.comm(PID, "helper", tid=8)
    for tick in range(201):
        add_sample(recording, time=(2000 + tick) * MILLISECOND, period=period)
        if tick <= 20 or tick > 180:
            add_sample(recording, tid=8, time=(2000 + tick) * MILLISECOND, period=period)
    return recording


@pytest.mark.parametrize("event, period", [(Event(period=MILLISECOND), MILLISECOND), (Event("cycles", 0), 2500)])
def test_threads_have_their_cpu_time(event, period):
    stackmill("convert", two_threads(event, period), "-o", "profile.json.gz")
    info = summary_of("profile.json.gz")
    assert {thread["name"]: round(thread["cpuMs"]) for thread in info["processes"][0]["threads"]} == {
        "app": 200, "helper": 40}
    assert info["cpuActivity"]


def test_other_events_claim_no_cpu_time():
    stackmill("convert", two_threads(Event("faults", config=2), 1), "-o", "profile.json")
    with open("profile.json") as file:
        profile = json.load(file)
    assert "threadCPUDelta" not in profile["threads"][0]["samples"]
