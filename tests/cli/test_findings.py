"""What the fuzzer once found, replayed through its targets."""

import pytest

from support.tools import BUILD, ROOT, tool

FINDINGS = sorted((ROOT / "tests/robustness/findings").iterdir())


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: path.name)
def test_finding_stays_mended(path):
    assert tool(BUILD / "tests/robustness/replay", path) == ""
