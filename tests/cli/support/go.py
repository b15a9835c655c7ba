"""Builds the programs of tests/programs/go, with the Go of $GO_ENVIRONMENT or else the one on PATH."""

import os
import re

from .tools import PROGRAMS, tool

SOURCES = PROGRAMS / "go"
GO = os.path.join(os.environ["GO_ENVIRONMENT"], "bin", "go") if "GO_ENVIRONMENT" in os.environ else "go"
STRIPPED = "-s -w"


def release():
    """20 for Go 1.20."""
    return int(re.search(r"go1\.(\d+)", tool(GO, "version"))[1])


def build(source, *flags, ldflags="", output="app", **variables):
    tool(GO, "build", *flags, f"-ldflags={ldflags}", "-o", output, SOURCES / source,
         env={**os.environ, "GOTOOLCHAIN": "local", "CGO_ENABLED": "1", "CC": "gcc", **variables})
    return output


def marked(source, mark):
    """The number of the line that ends with the comment "@mark"."""
    number, = (n for n, line in enumerate((SOURCES / source).read_text().splitlines(), 1) if line.endswith(f"@{mark}"))
    return number


def plain(name):
    """As Go's own table has it: symbols tell the calling convention of assembly."""
    return name.removesuffix(".abi0")
