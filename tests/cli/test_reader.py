"""The forms in which a recording can come."""

from support.recording import Recording
from support.tools import folded


def small_recording(**options):
    recording = Recording(**options)
    recording.comm(7, "app", exec=True)
    recording.mmap(7, 0x10000, 0x1000, "/opt/app", 0x2000)
    recording.sample(7, 0x10010, 0x10101)
    return recording


def test_file_mode():
    assert folded(small_recording()) == {"app;app+0x2100;app+0x2010": 1}
