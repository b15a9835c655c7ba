"""Reads a pprof file with the standard library alone, so that it shares nothing with the product."""

import gzip
from collections import defaultdict, namedtuple

Mapping = namedtuple("Mapping", "path start limit offset build_id has_functions has_lines")
Line = namedtuple("Line", "name system_name source number start_line")
Sample = namedtuple("Sample", "frames values labels")  # frames are leaf first


class Frame(namedtuple("Frame", "id address mapping lines")):
    @property
    def offset(self):
        return self.address - self.mapping.start + self.mapping.offset


def varint(data, position):
    value = shift = 0
    while True:
        byte = data[position]
        value, shift, position = value | (byte & 127) << shift, shift + 7, position + 1
        if byte < 128:
            return value, position


class Message(defaultdict):
    """Maps a field's number to its values: numbers, or bytes for the other wire types."""

    def __init__(self, data):
        super().__init__(list)
        position = 0
        while position < len(data):
            key, position = varint(data, position)
            fixed = {1: 8, 5: 4}.get(key & 7)
            value, position = (fixed, position) if fixed else varint(data, position)
            if key & 7:
                value, position = data[position:position + value], position + value
                assert position <= len(data)
            self[key >> 3].append(value)

    def one(self, number, default=0):
        return self[number][-1] if self[number] else default

    def packed(self, number):
        values = []
        for item in self[number]:
            if isinstance(item, int):
                values.append(item)
                continue
            position = 0
            while position < len(item):
                value, position = varint(item, position)
                values.append(value)
        return values

    def all(self, number):
        return [Message(data) for data in self[number]]


class Profile:
    def __init__(self, data):
        top = Message(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
        self.strings = strings = [value.decode() for value in top[6]]
        assert strings[0] == ""

        def value_type(message):
            return strings[message.one(1)], strings[message.one(2)]

        def line(message):
            function = functions[message.one(1)]
            return Line(*(strings[function.one(n)] for n in (2, 3, 4)), message.one(2), function.one(5))

        def labels(sample):
            return {strings[m.one(1)]: strings[m.one(2)] if m.one(2) else m.one(3) for m in sample.all(3)}

        functions = {m.one(1): m for m in top.all(5)}
        mappings = {m.one(1): Mapping(strings[m.one(5)], m.one(2), m.one(3), m.one(4), strings[m.one(6)],
                                      bool(m.one(7)), bool(m.one(9))) for m in top.all(3)}
        frames = {m.one(1): Frame(m.one(1), m.one(3), mappings[m.one(2)] if m.one(2) else None,
                                  tuple(map(line, m.all(4)))) for m in top.all(4)}
        self.mappings, self.locations = list(mappings.values()), list(frames.values())
        self.samples = [Sample([frames[id] for id in m.packed(1)], m.packed(2), labels(m)) for m in top.all(2)]
        self.types = [value_type(message) for message in top.all(1)]
        self.default_type = strings[top.one(14)]
        self.period_type, self.period = value_type(Message(top.one(11, b""))), top.one(12)
        self.time, self.duration = top.one(9), top.one(10)
        self.comments = [strings[id] for id in top.packed(13)]

    @property
    def totals(self):
        return [sum(sample.values[i] for sample in self.samples) for i in range(len(self.types))]
