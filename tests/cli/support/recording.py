"""Builds perf recordings from code, in either byte order, as a file or in pipe mode."""

import struct
import subprocess
from dataclasses import dataclass, field

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT,
 DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP, DATA_PAGE_SIZE, CODE_PAGE_SIZE,
 WEIGHT_STRUCT) = (1 << bit for bit in range(25))
USUAL_FIELDS = IP | TID | TIME | PERIOD | CALLCHAIN
READ_ENABLED, READ_RUNNING, READ_ID, READ_GROUP, READ_LOST = (1 << bit for bit in range(5))
BRANCH_ANY, BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 3, 1 << 11, 1 << 17, 1 << 19
FLAG_BITS = {
    "inherit": 1, "exclude_user": 4, "exclude_kernel": 5, "freq": 10, "sample_id_all": 18,
    "exclude_callchain_kernel": 21, "exclude_callchain_user": 22, "mmap2": 23, "comm_exec": 24,
    "use_clockid": 25, "context_switch": 26, "write_backward": 27, "defer_callchain": 38, "defer_output": 39,
}
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
IN_KERNEL, IN_USER, IN_USER_DEFERRED, IN_GUEST_KERNEL = (2**64 - n for n in (128, 512, 640, 2176))
KERNEL_PID = 2**32 - 1
KERNEL_START = 0xffffffff81000000
TRACING_DATA, BUILD_ID, HOSTNAME, OSRELEASE, VERSION, ARCH, CMDLINE, EVENT_DESC = 1, 2, 3, 4, 5, 6, 11, 12


def padded(data, alignment=8):
    return data + bytes(-len(data) % alignment)


def text(value):
    return padded((value if isinstance(value, bytes) else str(value).encode()) + b"\0")


@dataclass
class Event:
    name: str = "cpu-clock"  # None stores no name
    type: int = 1
    config: int = 0
    period: int = 1000
    fields: int = USUAL_FIELDS
    read_fields: int = 0
    flags: set = field(default_factory=lambda: {"sample_id_all", "comm_exec"})
    branch_type: int = 0
    user_regs: int = 0
    intr_regs: int = 0
    simd: tuple = None  # the vectors and their words, the predicates and theirs; needs attr_size=176
    max_stack: int = 0
    clock: int = None  # as with `perf record -k`; 1 is CLOCK_MONOTONIC
    ids: tuple = ()  # by default one, numbered from 100


class Recording:
    """Each method named after a record adds one. Unless given a `time`, it is 1000 ns after the last."""

    def __init__(self, *events, order="<", attr_size=128):
        self.events = list(events) or [Event()]
        for number, event in enumerate(self.events):
            event.ids = event.ids or (100 + number,)
        self.order, self.attr_size = order, attr_size
        self.records, self.features, self.build_ids = [], {}, []
        self.now = 10**9

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def frame(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.frame(kind, body, misc))

    def tick(self, time):
        if time is None:
            self.now += 1000
        return self.now if time is None else time

    def add_with_id(self, kind, body, misc=0, pid=0, tid=None, time=None, cpu=0, event=0):
        event, time = self.events[event], self.tick(time)
        trailer = {
            TID: self.pack("II", pid, pid if tid is None else tid), TIME: self.words(time),
            ID: self.words(event.ids[0]), STREAM_ID: self.words(event.ids[0]), CPU: self.pack("II", cpu, 0),
            IDENTIFIER: self.words(event.ids[0]),
        }
        if "sample_id_all" in event.flags:
            body += b"".join(value for bit, value in trailer.items() if event.fields & bit)
        self.add(kind, body, misc)

    def mmap(self, pid, start, length, path, offset=0, *, build_id=None, inode=0, generation=0, device=(0, 0),
             prot=5, old=False, misc=0, **id):
        body = self.pack("IIQQQ", pid, pid, start, length, offset)
        misc |= KERNEL if pid == KERNEL_PID else USER
        if build_id:
            body += struct.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id)) + self.pack("II", prot, 2)
            misc |= 1 << 14
        elif not old:
            body += self.pack("IIQQII", *device, inode, generation, prot, 2)
        self.add_with_id(1 if old else 10, body + text(path), misc, pid, **id)

    def kernel(self, start=KERNEL_START, length=0x1000000, **options):
        self.mmap(KERNEL_PID, start, length, "[kernel.kallsyms]_text", start, **{"time": 0, **options})

    def comm(self, pid, name, tid=None, exec=False, **id):
        body = self.pack("II", pid, pid if tid is None else tid) + text(name)
        self.add_with_id(3, body, exec << 13, pid, tid, **id)

    def fork(self, pid, parent, tid=None, parent_tid=None, time=None, misc=0, kind=7):
        time = self.tick(time)
        body = self.pack("IIIIQ", pid, parent, tid or pid, parent_tid or parent, time)
        self.add_with_id(kind, body, misc, pid, tid, time)

    def exit(self, pid, tid=None, time=None):
        self.fork(pid, 1, tid, time=time, kind=4)

    def ksymbol(self, address, length, name, removed=False, **id):
        self.add_with_id(17, self.pack("QIHH", address, length, 1, removed) + text(name), **id)

    def cgroup(self, number, path, **id):
        self.add_with_id(19, self.words(number) + text(path), **id)

    def lost(self, count, event=0, **id):
        self.add_with_id(2, self.words(self.events[event].ids[0], count), event=event, **id)

    def lost_samples(self, count, **id):
        self.add_with_id(13, self.words(count), **id)

    def switch(self, pid, out, preempted=False, **id):
        self.add_with_id(14, b"", out << 13 | preempted << 14, pid, **id)

    def deferred_chain(self, pid, cookie, chain, **id):
        self.add_with_id(22, self.words(cookie, len(chain), *chain), USER, pid, **id)

    def finished_round(self):
        self.add(68)

    def counters(self, event, readings):
        """`readings` are pairs of id and value."""
        def has(bit, *values):
            return self.words(*values) if event.read_fields & bit else b""
        times = has(READ_ENABLED, 11) + has(READ_RUNNING, 12)
        if event.read_fields & READ_GROUP:
            members = (self.words(value) + has(READ_ID, id) + has(READ_LOST, 0) for id, value in readings)
            return self.words(len(readings)) + times + b"".join(members)
        (id, value), = readings
        return self.words(value) + times + has(READ_ID, id) + has(READ_LOST, 0)

    def registers(self, event, abi, values):
        if not event.simd:
            return self.words(abi, *values)
        vectors, vector_words, predicates, predicate_words = event.simd
        return self.words(abi | 4, *values, *event.simd, *range(vectors * vector_words + predicates * predicate_words))

    def sample(self, pid, ip, *callers, tid=None, time=None, chain=None, mode=None, event=0, id=None, period=1000,
               cpu=0, address=0, readings=None, raw=b"1234", branches=(), regs=None, abi=2, stack=b"",
               stack_size=None, weight=0, data_source=0, cgroup=0, data_page_size=0, code_page_size=0, intr_abi=2):
        """`callers` are return addresses. Give `chain` instead to place the markers yourself."""
        event = self.events[event]
        id = event.ids[0] if id is None else id
        mode = (KERNEL if ip >= 2**63 else USER) if mode is None else mode
        if chain is None:
            chain, marker = [], None
            for entry in (ip, *callers):
                wanted = IN_KERNEL if entry >= 2**63 else IN_USER
                chain += [entry] if wanted == marker else [wanted, entry]
                marker = wanted
        stack_size = len(padded(stack)) if stack_size is None else stack_size
        parts = {  # in the order of the record
            IDENTIFIER: self.words(id),
            IP: self.words(ip),
            TID: self.pack("II", pid, pid if tid is None else tid),
            TIME: self.words(self.tick(time)),
            ADDR: self.words(address),
            ID: self.words(id),
            STREAM_ID: self.words(id),
            CPU: self.pack("II", cpu, 0),
            PERIOD: self.words(period),
            READ: self.counters(event, readings or [(id, 0)]),
            CALLCHAIN: self.words(len(chain), *chain),
            RAW: self.pack("I", len(raw)) + raw,
            BRANCH_STACK: self.words(len(branches), *[7] * bool(event.branch_type & BRANCH_HW_INDEX))
            + b"".join(self.words(source, target, sum(flags)) for source, target, *flags in branches)
            + self.words(*[9] * len(branches) * bool(event.branch_type & BRANCH_COUNTERS)),
            REGS_USER: self.registers(event, abi, regs) if regs else self.words(0),
            STACK_USER: self.words(stack_size)
            + (stack.ljust(stack_size, b"\0") + self.words(len(stack)) if stack_size else b""),
            WEIGHT | WEIGHT_STRUCT: self.words(weight),
            DATA_SRC: self.words(data_source),
            TRANSACTION: self.words(13),
            REGS_INTR: self.registers(event, intr_abi, [14] * bin(event.intr_regs).count("1")),
            PHYS_ADDR: self.words(15),
            CGROUP: self.words(cgroup),
            DATA_PAGE_SIZE: self.words(data_page_size),
            CODE_PAGE_SIZE: self.words(code_page_size),
            AUX: self.words(8, 16),
        }
        self.add(9, b"".join(value for bit, value in parts.items() if event.fields & bit), mode)

    def tracing_data(self, formats):
        """`formats` has the declarations of each tracepoint by its id, as triples of text, offset and size."""
        def file(content):
            return self.words(len(content)) + content.encode()

        def format_of(number, fields):
            lines = (f"\tfield:{text};\toffset:{offset};\tsize:{size};\tsigned:{int(text[0] != 'u')};\n"
                     for text, offset, size in [("unsigned short common_type", 0, 2), *fields])
            return file(f"name: made_up\nID: {number}\nformat:\n{''.join(lines)}\nprint fmt: \"\"\n")
        return (b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096) + b"header_page\0" + file("-")
                + b"header_event\0" + file("-") + self.pack("II", 0, 1) + b"test\0" + self.pack("I", len(formats))
                + b"".join(format_of(*entry) for entry in formats.items()) + bytes(16))

    def string(self, value):
        data = padded(value.encode() + b"\0", 64)
        return self.pack("I", len(data)) + data

    def describe(self, feature, value):
        """Sets a feature that is a string or, for a list, strings."""
        many = isinstance(value, list)
        self.features[feature] = (
            self.pack("I", len(value)) + b"".join(map(self.string, value)) if many else self.string(value))

    def list_build_id(self, path, build_id, mode=USER, sized=True):
        body = self.pack("i", -1) + struct.pack("20sB3x", bytes.fromhex(build_id), sized * len(build_id) // 2)
        self.build_ids.append(self.frame(67, body + padded(text(path), 64), mode | sized << 15))

    def compress(self, kind=81, piece=100):
        """Packs the records so far as `perf record -z` does, in pieces that inner records straddle."""
        stream = subprocess.run(["zstd", "-c"], input=b"".join(self.records), capture_output=True, check=True).stdout
        self.records = []
        for start in range(0, len(stream), piece):
            part = stream[start:start + piece]
            self.add(kind, part if kind == 81 else self.words(len(part)) + padded(part))

    def attr(self, event):
        names = event.flags if event.clock is None else {*event.flags, "use_clockid"}
        flags = sum(1 << (FLAG_BITS[name] if self.order == "<" else 63 - FLAG_BITS[name]) for name in names)
        attr = self.pack("IIQQQQQ24xQQ4xIQ4xH", event.type, self.attr_size, event.config, event.period, event.fields,
                         event.read_fields, flags, event.branch_type, event.user_regs, event.clock or 0,
                         event.intr_regs, event.max_stack)
        if event.simd:
            vectors, vector_words, predicates, predicate_words = event.simd
            attr = attr.ljust(144, b"\0") + self.pack("3H2x2I2Q", 1, predicate_words, vector_words,
                                                      *[2**predicates - 1] * 2, *[2**vectors - 1] * 2)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def all_features(self):
        features = {HOSTNAME: self.string("test"), **self.features}
        if all(event.name for event in self.events):
            features[EVENT_DESC] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(event) + self.pack("I", len(event.ids)) + self.string(event.name) + self.words(*event.ids)
                for event in self.events)
        return features

    def magic(self):
        return b"PERFILE2" if self.order == "<" else b"2ELIFREP"

    def as_pipe(self):
        head = [self.frame(64, self.attr(event) + self.words(*event.ids)) for event in self.events]
        head += [self.frame(80, self.words(number) + data) for number, data in self.all_features().items()]
        return self.magic() + self.words(16) + b"".join(head + self.records + self.build_ids)

    def as_file(self, unfinished=False, long_bits=64):
        features = self.all_features()
        if self.build_ids:
            features.setdefault(BUILD_ID, b"".join(self.build_ids))
        ids = attrs = b""
        for event in self.events:
            attrs += self.attr(event) + self.words(104 + len(ids), 8 * len(event.ids))
            ids += self.words(*event.ids)
        data, data_at = b"".join(self.records), 104 + len(ids) + len(attrs)

        table = contents = b""
        for _, content in sorted(features.items()):
            table += self.words(data_at + len(data) + 16 * len(features) + len(contents), len(content))
            contents += content
        bits = sum(1 << number for number in features)
        longs = (bits >> shift & (1 << long_bits) - 1 for shift in range(0, 256, long_bits))
        header = self.magic() + self.words(104, self.attr_size + 16, 104 + len(ids), len(attrs), data_at,
                                           0 if unfinished else len(data), 0, 0)
        header += b"".join(self.pack("Q" if long_bits == 64 else "I", value) for value in longs)
        return header + ids + attrs + data + (b"" if unfinished else table + contents)
