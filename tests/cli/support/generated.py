"""Seeded random recordings: processes that map, fork and exec at high addresses, as under ASLR."""

import random
from collections import Counter

from . import recording as perf
from .app import profile_of
from .pprof import Message
from .recording import KERNEL_PID, Event, Recording

PAGE = 0x1000
FIELDS = perf.USUAL_FIELDS | perf.ADDR | perf.CPU | perf.IDENTIFIER | perf.BRANCH_STACK | perf.RAW | perf.REGS_INTR


class Generated:
    """`real` has every address that the recording mentions."""

    def __init__(self, seed, steps=400):
        self.random = random.Random(seed)
        events = [Event(name, fields=FIELDS, intr_regs=1, branch_type=perf.BRANCH_ANY) for name in ("cycles", "misses")]
        self.recording = Recording(*events, order=self.random.choice("<>"))
        self.real, self.spaces = set(), {}
        self.kernel = self.note(0xffffffff81000000 + (self.random.randrange(1, 400) << 21))
        self.module = self.note(0xffffffffc0000000 + self.random.randrange(4096) * PAGE)
        self.program = self.note(0xffffffffc2000000 + self.random.randrange(4096) * 64)
        self.recording.kernel(self.kernel, self.module - self.kernel)
        self.recording.mmap(KERNEL_PID, self.module, 8 * PAGE, "/lib/modules/net.ko", time=0)
        self.recording.ksymbol(self.program, 64, "bpf_prog_1_filter")
        self.recording.add_with_id(20, self.recording.words(self.note(self.kernel + 64), 0))  # TEXT_POKE
        self.exec(100)
        actions = [self.sample] * 12 + [self.mmap] * 4 + [self.fork, self.exec, self.lose, self.end_round]
        for _ in range(steps):
            self.random.choice(actions)(self.random.choice(list(self.spaces)))

    def note(self, address):
        self.real.add(address)
        return address

    def exec(self, pid):
        self.recording.comm(pid, f"program{self.random.randrange(3)}", exec=True)
        self.spaces[pid] = 0x7f0000000000 + self.random.randrange(1 << 24) * PAGE
        self.mmap(pid)

    def fork(self, parent):
        child = 100 + len(self.spaces)
        self.recording.fork(child, parent)
        self.spaces[child] = self.spaces[parent]

    def mmap(self, pid):
        start = self.note(self.spaces[pid] + self.random.randrange(24) * PAGE)
        path = self.random.choice(["/lib/liba.so", "/lib/libb.so", "/opt/app", "[heap]"])
        offset = start if path == "[heap]" else self.random.randrange(8) * PAGE
        self.recording.mmap(pid, start, self.random.randrange(1, 16) * PAGE, path, offset)

    def user_address(self, pid):
        # Often at the edge of a page, where a return address and its call are in different mappings.
        within = self.random.choice([0, 1, self.random.randrange(PAGE)])
        return self.note(self.spaces[pid] + self.random.randrange(32) * PAGE + within)

    def kernel_address(self):
        start, size = self.random.choice([(self.kernel, 1 << 24), (self.module, 8 * PAGE), (self.program, 64)])
        return self.note(start + self.random.randrange(1, size))

    def sample(self, pid):
        stack = [self.kernel_address() for _ in range(self.random.randrange(3))]
        stack += [self.user_address(pid) for _ in range(self.random.randrange(1, 40))]
        self.recording.sample(pid, *stack, event=self.random.randrange(2), period=self.random.randrange(1, 9999),
                              address=self.user_address(pid), cpu=self.random.randrange(4),
                              raw=bytes(4) + self.recording.words(self.user_address(pid)),
                              branches=[(self.user_address(pid), self.kernel_address()), (0, 0), (stack[0], stack[0])])

    def lose(self, pid):
        self.recording.lost(self.random.randrange(1, 5), pid=pid)

    def end_round(self, _):
        self.recording.finished_round()


def place_of(frame):
    if not frame.mapping:
        return frame.lines[0].name if frame.lines else None
    if frame.mapping.path.startswith("[kernel") or frame.mapping.path == "[heap]":
        return frame.mapping.path, None if frame.mapping.path == "[heap]" else frame.address - frame.mapping.start
    return frame.mapping.path, frame.offset


def places(*arguments):
    """Each value of each thread's stacks, which are made of files and offsets."""
    totals = Counter()
    for sample in profile_of(*arguments, "--label", "pid,tid,thread_comm").samples:
        for column, value in enumerate(sample.values):
            totals[tuple(sample.labels.items()), tuple(map(place_of, sample.frames)), column] += value
    return +totals


def proto_events(data, number):
    """The messages of one kind of event in a PerfDataProto, by their field's number."""
    return [message for event in Message(data).all(2) for message in event.all(number)]
