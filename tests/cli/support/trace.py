"""Builds Perfetto traces. A message is bytes, and so are a packet and a trace: they join with +."""

import zlib

BOOTTIME, MONOTONIC, COARSE, RAW, REALTIME = 6, 3, 4, 5, 1
CLEARS_STATE, NEEDS_STATE = 1, 2
SECOND = 10**9


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    """A list is a repeated field, and None an absent one."""
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def packet(fields):
    return field(1, message(fields))


def zlib_block(packets):
    return packet({50: zlib.compress(packets)})


def snapshot(clocks, trace_clock=None):
    return packet({6: message({1: [message({1: id, 2: time}) for id, time in clocks.items()], 2: trace_clock})})


def process(pid, name, uid=None, time=None, threads={}):
    listed = [message({1: tid, 2: thread, 3: pid}) for tid, thread in threads.items()]
    return packet({8: time, 2: message({1: message({1: pid, 3: name, 5: uid}), 2: listed})})


def ftrace(time, number, fields):
    return packet({1: message({1: 0, 2: message({1: time, 2: 1, number: message(fields)})})})


def task_started(time, tid, name):
    return ftrace(time, 235, {1: tid, 2: name})


def task_ended(time, tid):
    return ftrace(time, 240, {1: "gone", 2: tid})


def module_symbols(path, build_id, addresses):
    """Each address has (function, source, line), innermost first."""
    entries = [message({1: address, 2: [message(dict(enumerate(line, 1))) for line in lines]})
               for address, lines in addresses.items()]
    return packet({61: message({1: path, 2: build_id, 3: entries})})


def deobfuscation(package, obfuscated, original, *methods):
    """A method is (obfuscated, original), and then perhaps its two ranges of lines."""
    members = [message(dict(enumerate(method, 1))) for method in methods]
    return packet({64: message({1: package, 3: message({1: obfuscated, 2: original, 4: members})})})


def frame(name=None, path="/lib/libapp.so", pc=0x100, build_id=None, line=None, **mapping):
    """`mapping` may have start, end, offset, elf_offset and load_bias."""
    return name, pc, line, (path, build_id, *(mapping.get(key) for key in ("elf_offset", "start", "end", "load_bias",
                                                                           "offset")))


class Sequence:
    """One writer. A stack is a list of names or frame()s, root first, and is interned on first use."""

    def __init__(self, id=1, machine=None):
        self.id, self.machine, self.ids, self.new = id, machine, {}, b""

    def packet(self, fields, flags=NEEDS_STATE):
        return packet({10: self.id, 98: self.machine, 13: flags, **fields})

    def reset(self, clock=None, timebase=None, followers=()):
        self.ids = {}
        perf = timebase and message({1: message(timebase), 4: [message(follower) for follower in followers]})
        return self.packet({59: message({58: clock, 12: perf})}, CLEARS_STATE)

    def intern(self, space, fields):
        key = space, message(fields)
        if key not in self.ids:
            self.ids[key] = 1 + sum(known == space for known, _ in self.ids)
            self.new += field(space, field(1, self.ids[key]) + key[1])
        return self.ids[key]

    def string(self, space, text):
        return None if text is None else self.intern(space, {2: text})

    def stack(self, frames):
        ids = []
        for name, pc, line, (path, build_id, *numbers) in (frame(f) if isinstance(f, str) else f for f in frames):
            parts = [self.string(17, part) for part in path.split("/")[1:]]
            mapping = self.intern(19, {2: self.string(16, build_id), 7: parts, **dict(zip((3, 4, 5, 6, 8), numbers))})
            ids.append(self.intern(6, {2: self.string(5, name), 3: mapping, 4: pc, 6: line}))
        return self.intern(7, {2: ids})

    def definitions(self):
        """What was interned since the last call."""
        new, self.new = self.new, b""
        return new or None

    def sample(self, stack, time=SECOND, pid=7, tid=None, cpu=0, more={}):
        id = stack if isinstance(stack, int) or stack is None else self.stack(stack)
        sample = message({1: cpu, 2: pid, 3: tid or pid, 4: id, 5: 2, **more})
        return self.packet({8: time, 66: sample, 12: self.definitions()})

    def dump(self, totals, time=SECOND, pid=7, heap="libc.malloc", continued=False, more={}):
        """`totals` has (allocations, bytes, frees, bytes) for each "root;leaf"."""
        samples = [message({1: self.stack(stack.split(";")), **dict(zip((5, 2, 6, 3), amounts))})
                   for stack, amounts in totals.items()]
        dump = message({1: pid, 2: samples, 9: time, 11: heap, **more})
        return self.packet({37: message({5: dump, 6: continued}), 12: self.definitions()})


def started(**defaults):
    """The start of a trace whose clocks agree and whose process 7 is "app", and a writer for it."""
    writer = Sequence()
    clocks = snapshot({BOOTTIME: 0, MONOTONIC: 0, COARSE: 0, REALTIME: 1000 * SECOND})
    return clocks + process(7, "app", uid=10007) + writer.reset(**defaults), writer


def heap_graph(objects, types, roots, pid=7, time=SECOND, more={}):
    """Objects are {id: (type, references, other fields)}, types {id: (name, size, other fields)}."""
    def entries(table, numbers):
        return [message({1: id, **dict(zip(numbers, values)), **dict(*values[2:])}) for id, values in table.items()]
    listed = [message({1: id, 2: reason}) for id, reason in roots.items()]
    graph = message({1: pid, 2: entries(objects, (2, 5)), 9: entries(types, (3, 4)), 7: listed, **more})
    return packet({8: time, 10: 99, 56: graph})
