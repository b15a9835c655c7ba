"""Keeps the tests' small inputs as seeds for the fuzzer, in the folder that STACKMILL_SEEDS names."""

import hashlib
import os
from pathlib import Path

LARGEST = 40_000
SIDE_FILES = {"jitdump": "jit-7.dump", "proguard": "mapping.txt", "unwinder": "app", "go": "go-app"}


def small_file(path):
    if not os.path.isfile(path) or os.path.getsize(path) > LARGEST:
        return None
    # The fuzzer must find side files in its own folder, and spend no time on the system's libraries.
    here = os.getcwdb()
    return Path(path).read_bytes().replace(here, b"/" * len(here)).replace(b"/usr/", b"/not/")


def keep_seeds(arguments):
    folder = os.environ.get("STACKMILL_SEEDS")
    if not folder:
        return
    sides = {target: small_file(path) for target, path in SIDE_FILES.items()}
    for data in filter(None, map(small_file, arguments)):
        for seed in data, *(data + f"\n--{target}--\n".encode() + side for target, side in sides.items() if side):
            Path(folder, hashlib.sha1(seed).hexdigest()).write_bytes(seed)
