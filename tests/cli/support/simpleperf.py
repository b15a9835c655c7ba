"""Builds simpleperf recordings and report streams from code, and reads report-sample's text."""

import re
import struct
from pathlib import Path

from .recording import CMDLINE, CPU, ID, USUAL_FIELDS, Event, Recording, padded
from .tools import stackmill

KERNEL_FILE, MODULE, ELF, DEX, SYMBOL_MAP, UNKNOWN = range(6)
FILE, META_INFO, FILE2 = 128, 129, 132
JIT = 0x4005
PID = 7
LIBC, LIBART, LIBAPP, CLASSES, JIT_CODE = (n << 20 for n in range(1, 6))
JIT_PATH = "perf.data_jit_app_cache:0-100"
# Each function of the made-up app is 0x100 bytes long.
FUNCTIONS = {
    "/system/lib64/libc.so": (ELF, LIBC, ["__start_thread", "__libc_init", "memcpy"]),
    "/apex/lib64/libart.so": (ELF, LIBART, ["ExecuteSwitch", "DoCall", "Method_invoke", "art_jni_trampoline"]),
    "/data/app/libapp.so": (ELF, LIBAPP, ["_ZN3app4drawEi", "work"]),
    "/data/app/base.apk!/classes.dex": (DEX, CLASSES, ["app.Main.run", "app.Main.hot", "a.b.c", "a.b.d"]),
}
AT = {name: start + 0x100 * i + 0x10 for _, start, names in FUNCTIONS.values() for i, name in enumerate(names)}
AT.update({"jit hot": JIT_CODE + 0x10, "jit only": JIT_CODE + 0x110})


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    """Each field is a number and a value: an int, text, or bytes."""
    data = b""
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        is_int = isinstance(value, int)
        data += varint(number << 3) + varint(value) if is_int else varint(number << 3 | 2) + varint(len(value)) + value
    return data


def sized(data):
    return struct.pack("<I", len(data)) + data


def event(type=0, config=0, **options):
    return Event(None, type, config, **{"fields": USUAL_FIELDS | ID | CPU, **options})


class Simpleperf(Recording):
    def __init__(self, *events, feature=FILE2):
        super().__init__(*events or [event()])
        self.feature = feature
        self.describe(CMDLINE, ["/system/bin/simpleperf", "record"])

    def meta(self, **values):
        entries = b"".join(f"{key}\0{value}\0".encode() for key, value in values.items())
        self.features[META_INFO] = self.features.get(META_INFO, b"") + entries

    def list_file(self, path, kind, *symbols, min_vaddr=0, offset=0):
        """`symbols` are start, length and name. An `offset` of None is left out, as old recorders do."""
        if self.feature == FILE2:
            placement = {ELF: [(6, message((1, offset)))], MODULE: [(7, message((1, offset)))]} if offset else {}
            entry = message((1, path), (2, kind), (3, min_vaddr), *placement.get(kind, []),
                            *((4, message(*enumerate(symbol, 1))) for symbol in symbols))
        else:
            entry = f"{path}\0".encode() + struct.pack("<IQI", kind, min_vaddr, len(symbols))
            entry += b"".join(struct.pack("<QI", start, size) + f"{name}\0".encode() for start, size, name in symbols)
            entry += bytes(4) if kind == DEX else b"" if offset is None else self.words(offset)
        self.features[self.feature] = self.features.get(self.feature, b"") + sized(entry)

    def private(self, kind, body, split=False):
        record = struct.pack("<IHH", kind, (8 + len(body)) >> 16, (8 + len(body)) & 0xffff) + body
        if not split:
            self.records.append(record)
            return
        for start in range(0, len(record), 60000):
            self.private(32772, record[start:start + 60000])
        self.private(32773, b"")

    def kernel_symbols(self, text, **options):
        self.private(32769, struct.pack("<I", len(text)) + padded(text.encode()), **options)

    def stack(self, *names, pid=PID, **options):
        """A sample of the made-up app, root first."""
        self.sample(pid, *(AT.get(name, name) for name in reversed(names)), **options)


def app(*events, **options):
    recording = Simpleperf(*events, **options)
    recording.comm(PID, "app")
    recording.mmap(PID, 0x1000, 0x1000, "/system/bin/app_process64")
    for path, (kind, start, names) in FUNCTIONS.items():
        recording.mmap(PID, start, 0x1000, path)
        recording.list_file(path, kind, *((0x100 * i, 0x100, name) for i, name in enumerate(names)))
    recording.mmap(PID, JIT_CODE, 0x200, JIT_PATH, 0x40, prot=JIT)
    recording.list_file(JIT_PATH, ELF, (JIT_CODE, 0x100, "void app.Main.hot(int)"),
                        (JIT_CODE + 0x100, 0x100, "app.Main.cold"))
    return recording


class Block(dict):
    """The keys of one block of a text report. A sample's frames are in `frames`, leaf first."""

    def __init__(self, text):
        heading, *lines = text.split("\n")
        self.kind, self.frames = heading.rstrip(":"), []
        for key, _, value in (line.strip().partition(": ") for line in lines):
            if key == "vaddr_in_file":
                self.frames.append({key: int(value, 16)})
            elif key in ("file", "symbol", "execution_type", "file_id", "symbol_id") and self.frames:
                self.frames[-1][key] = value
            else:
                self[key] = f"{self[key]},{value}" if key in self else value

    @property
    def names(self):
        """Root first."""
        return [frame["symbol"] for frame in reversed(self.frames)]


def blocks(text, kind=None):
    found = map(Block, re.split(r"\n(?=\S)", text.decode().strip()))
    return [block for block in found if not kind or block.kind.startswith(kind)]


def report(recording, *flags, kind="sample", gaps=0, **options):
    flags = ["--show-callchain", *flags, *([] if gaps is None else ["--remove-gaps", gaps])]
    return blocks(stackmill("report-sample", "-i", recording, *flags, **options).stdout, kind)


def leaf(recording, *flags):
    """The address, file and symbol of the only sample."""
    sample, = report(recording, *flags)
    return tuple(sample.frames[0].values())


def protobuf_report(recording, *flags):
    stackmill("report-sample", "-i", recording, "--protobuf", "--show-callchain", "--remove-gaps", 0, *flags)
    return Path("report_sample.trace").read_bytes()


def dump(stream, kind=None):
    return blocks(stackmill("report-sample", "--dump-protobuf-report", stream).stdout, kind)
