"""Does a fixed amount of load.py's work, and notes when it began and ended.

usage: rounds.py ROUNDS PAUSE_SECONDS FILE
"""

import os
import runpy
import sys
import time
from pathlib import Path

rounds, pause, note = int(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3])
sys.argv[1] = "0"
jobs = runpy.run_path(str(Path(__file__).with_name("load.py")))["jobs"]

start = time.monotonic()
for _ in range(rounds):
    for job in jobs:
        job()
        time.sleep(pause)
note.write_text(f"{start} {time.monotonic()}")
os._exit(0)  # so that the end that was noted is the exit
