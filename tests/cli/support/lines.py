"""Compiles the programs of tests/programs/lines, and builds recordings that sample every byte of a function."""

import re
import shutil
import struct
from pathlib import Path

from .recording import KERNEL_START, Recording
from .seeds import keep_seeds
from .tools import PROGRAMS, pprof, tool

SOURCES = PROGRAMS / "lines"
LOAD_ADDRESS = 0x7f0000000000


def build(compiler="gcc", *flags, sources=("chain.c", "second.c"), output="app"):
    """Compiles copies of the sources in ./src, by relative paths."""
    shutil.copytree(SOURCES, "src", dirs_exist_ok=True)
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    objects = []
    for source in sources:
        objects.append(f"{output}-{source}.o")
        tool(compiler, "-g", "-O2", *flags, "-c", f"src/{source}", "-o", objects[-1])
    tool(compiler, "-g", "-O2", "-Wl,--build-id", *flags, *objects, "-o", output)
    return Path(output).resolve()


def separate(program, debug_file, *objcopy_flags):
    """Strips the program, and leaves its symbols and DWARF in `debug_file`."""
    debug_file = Path(debug_file)
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", *objcopy_flags, program, debug_file)
    tool("strip", program)
    return debug_file


def move(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    return Path(source).rename(target)


def build_id(path):
    found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))
    return found and found[1]


def by_build_id(root, id, ending):
    return Path(root) / ".build-id" / id[:2] / (id[2:] + ending)


def functions(path):
    """Maps each function's demangled name, without parameters, to its addresses."""
    rows = re.findall(r"^(\w+) (\w+) [tTwW] (.*?)(?:\([\w, ]*\))?$", tool("nm", "-SC", path), re.M)
    return {name: range(int(start, 16), int(start, 16) + int(size, 16)) for start, size, name in rows}


def section(path, name):
    """The slice of the file that a section takes."""
    offset, size = re.search(rf" {re.escape(name)} +\w+ +\w+ (\w+) (\w+)", tool("readelf", "-SW", path)).groups()
    return slice(int(offset, 16), int(offset, 16) + int(size, 16))


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def sample_functions(program, *names, path=None, pid=2**22 + 7, recording=None, **mmap):
    """Adds to a recording, or makes one. The default pid is above any that Linux gives out."""
    segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", tool("readelf", "-lW", program))
    offset, address, size = (int(field, 16) for field in segments[0])
    start, known = LOAD_ADDRESS + offset, functions(program)
    keep_seeds([program])
    recording = recording or Recording()
    recording.comm(pid, "app", exec=True)
    recording.mmap(pid, start & ~0xfff, (start % 0x1000 + size + 0xfff) & ~0xfff, path or program, offset & ~0xfff,
                   **{"build_id": build_id(program), **mmap})
    for name in names or ["outer"]:
        for byte in known[name]:
            recording.sample(pid, start + byte - address)
    return recording


def marked(source, mark):
    """The number of the line with the comment "@mark"."""
    number, = (n for n, line in enumerate((SOURCES / source).read_text().splitlines(), 1) if f"@{mark} " in line)
    return number


def frame(name, source, mark):
    return name, source, marked(source, mark)


LEAF = frame("leaf", "leaf.h", "leaf")
SECOND = LEAF, frame("second", "second.c", "second")
CHAIN = LEAF, frame("middle", "chain.c", "middle"), frame("outer", "chain.c", "outer")
ONLY_OUTER = {(("outer", "", 0),)}


class Chains(set):
    """The distinct inline chains of a conversion, innermost frame first, as (name, file name, line)."""

    def __init__(self, *arguments, **options):
        self.profile = pprof(*arguments, **options)
        self.warnings = self.profile.warnings
        super().__init__(tuple((line.name, Path(line.source).name, line.number) for line in location.lines)
                         for location in self.profile.locations)

    @property
    def unnamed(self):
        return bool(self) and not any(line.system_name for place in self.profile.locations for line in place.lines)

    def warned_once(self, *phrases):
        return len(self.warnings) == 1 and all(str(phrase) in self.warnings[0] for phrase in phrases)


def sample_both(program):
    return sample_functions(program, "outer", "second")


def assert_whole(recording, *options):
    chains = Chains(recording, *options)
    assert {CHAIN, SECOND} <= chains
    assert all(source for chain in chains for _, source, _ in chain)
    assert not chains.warnings
    return chains


def make_large(program):
    """Adds enough DWARF, of a kind that it does not use, for the program to be worth a place in the cache."""
    with open("padding", "wb") as padding:
        padding.write(b"\xff" * 12)  # a length at which readers stop
        padding.truncate(16 << 20)
    tool("llvm-objcopy", "--add-section=.debug_types=padding", program)
    return program


def claim_size(path, name, size):
    """Changes the size that a compressed section of a 64-bit file says it expands to."""
    overwrite(path, section(path, name).start + 8, struct.pack("<Q", size))


def link_kernel(output="vmlinux", optimize="-O2"):
    Path("kernel.ld").write_text(f"SECTIONS {{ .text {KERNEL_START:#x} : {{ _text = .; . += 64; *(.text*) }} }}")
    tool("gcc", "-g", optimize, "-fno-pic", "-mcmodel=kernel", "-nostdlib", "-static", "-Wl,--build-id,-Tkernel.ld",
         SOURCES / "kernel.c", "-o", output)
    return output
