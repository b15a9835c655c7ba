"""Real ELF files, and built recordings that sample chosen addresses in them. binutils says what is where."""

import re
from pathlib import Path

from .app import PID
from .recording import Recording
from .tools import folded, tool

PAGE = 4096


class Linked:
    """Keeps what it learnt, so that the file can be stripped, moved or rebuilt afterwards."""

    def __init__(self, path):
        self.path = Path(path).resolve()
        self.inode = self.path.stat().st_ino
        headers = tool("readelf", "--wide", "--segments", "--notes", path)
        self.build_id = next(iter(re.findall(r"Build ID: (\w+)", headers)), None)
        code = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers)
        offset, address, size = (int(number, 16) for number in code.groups())
        self.offset, self.start, self.length = offset - offset % PAGE, address - address % PAGE, size + offset % PAGE
        self.bias = 0 if "EXEC (" in headers else 0x7f0000000000
        symbols = re.findall(r"^(\w+) [TtWw] (.+)$", tool("nm", path) or tool("nm", "--dynamic", path), re.M)
        self.symbols = {name.split("@")[0]: int(address, 16) for address, name in symbols}

    def recording(self, *addresses, recording=None, pid=PID, **options):
        """Runs the file, and samples each address or symbol once."""
        recording = recording or Recording()
        recording.comm(pid, "app", exec=True)
        options = {"path": self.path, "build_id": self.build_id, **options}
        recording.mmap(pid, self.bias + self.start, self.length, offset=self.offset, **options)
        for address in addresses:
            recording.sample(pid, self.bias + self.symbols.get(address, address))
        return recording

    def placeholder(self, symbol):
        return f"{self.path.name}+{self.symbols[symbol] - self.start + self.offset:#x}"


def link(source, *flags, output="app", compiler="gcc", language="c"):
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    tool(compiler, "-x", language, "-", "-o", output, "-Wl,--build-id", *flags, input=source.encode())
    return Linked(output)


def leaves(*arguments, **options):
    """The names of the sampled functions. The result also has the run's `warnings`."""
    class Names(set):
        pass
    result = folded(*arguments, "--symbols", "functions", **options)
    names = Names(stack.rsplit(";", 1)[1] for stack in result)
    names.warnings = result.warnings
    return names
