"""Packs recordings, and builds archives by hand, as docs/archive.md describes them."""

import io
import struct
import zipfile

from .tools import stackmill
from .trace import message

MANIFEST = "stackmill-manifest.pb"
BINARY, KALLSYMS, PERF_MAP, JITDUMP = 1, 5, 6, 7
BLOCK = 128 << 10


def packed(*arguments, output="packed.zip", **options):
    stackmill("archive", *arguments, "-o", output, **options)
    return output


def side_files(archive):
    """The names of the packed files, without their numbers."""
    with zipfile.ZipFile(archive) as opened:
        return {name.split("-", 1)[1].removesuffix(".zst") for name in opened.namelist() if name.startswith("files/")}


def zstd_frame(blocks):
    """`blocks` are (type, size, bytes)."""
    frame = b"\x28\xb5\x2f\xfd\x00\x38"
    for number, (kind, size, data) in enumerate(blocks, 1):
        frame += struct.pack("<I", size << 3 | kind << 1 | (number == len(blocks)))[:3] + data
    return frame


def stored(data):
    return zstd_frame([(0, len(data[at:at + BLOCK]), data[at:at + BLOCK]) for at in range(0, len(data) + 1, BLOCK)])


def zeros(size):
    return zstd_frame([(1, BLOCK, b"\0")] * (size // BLOCK))


def zipped(members, compression=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class Forged:
    """The fields' numbers are spelt out, so that this also holds later releases to version 1."""

    def __init__(self, recording, **file):
        self.members, self.files, self.answers, self.fields = {}, [], [], {1: 1}
        self.recording = self.file(recording, "perf.data", **file)

    def file(self, data, path, member=None, size=None, frame=None):
        member = member or f"member{len(self.members)}"
        self.members[member] = frame or stored(data)
        return message({1: member, 2: path, 3: len(data) if size is None else size})

    def answer(self, kind, data, found_at, build_id=None, path=None, number=None, **file):
        self.answers.append(message({1: kind, 2: build_id, 3: path, 4: number, 6: len(self.files)}))
        self.files.append(self.file(data, found_at, **file))
        return self

    def data(self):
        manifest = message({2: self.recording, 3: self.files, 4: self.answers, **self.fields})
        return zipped({**self.members, MANIFEST: manifest})
