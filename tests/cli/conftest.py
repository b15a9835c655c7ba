import os

import pytest

# Compilers keep their settings and caches in the real home folder.
for name, folder in ("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo"), ("GOCACHE", ".cache/go-build"):
    os.environ.setdefault(name, os.path.expanduser(f"~/{folder}"))
os.environ.pop("DEBUGINFOD_URLS", None)
os.environ.pop("PERF_BUILDID_DIR", None)
# So that a sanitizer's report is not taken for an expected failure.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = os.environ["TSAN_OPTIONS"] = "exitcode=99"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which is also its home, and so holds perf's cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return tmp_path
