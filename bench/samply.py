"""Finding the peer that Debian lacks."""

import shutil
import subprocess
import sys
from pathlib import Path


def find_samply(folder: Path) -> str | None:
    """samply is not in Debian, so it comes from conda-forge."""
    own = folder / "samply" / "bin" / "samply"
    if not shutil.which("samply") and not own.exists() and shutil.which("micromamba"):
        print("Installing samply", file=sys.stderr)
        subprocess.run(["micromamba", "create", "-qy", "-p", own.parents[1], "-c", "conda-forge", "samply"], check=True)
    found = shutil.which("samply") or shutil.which(str(own))
    if not found:
        print("samply is left out: put it, or micromamba, on PATH", file=sys.stderr)
    return found
