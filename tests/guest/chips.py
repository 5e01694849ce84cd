"""The library's simulators as the guest's PMU, through the public API.

Only ticks are activity. In a tick each event happens as often as its own code says, so an exact
count proves that the right event reached the right counter.
"""

from __future__ import annotations

import ctypes
import struct
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

Leaves = dict[int, tuple[int, int, int, int]]  # EAX to EDX of each CPUID leaf


class Port(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("thread", c_uint32), ("context", c_void_p),
                ("read", CFUNCTYPE(c_int, c_void_p, c_uint32, POINTER(c_uint64))),
                ("write", CFUNCTYPE(c_int, c_void_p, c_uint32, c_uint64))]


class Chip:
    """One simulated core."""

    def __init__(self, library: Path, family: str, threads: int, *options: int) -> None:
        self.library, self.family = ctypes.CDLL(str(library)), family
        self.memory = (c_uint64 * (self.library.p4pmu_sim_size() // 8))()
        self.sim = c_void_p()
        packed = struct.pack(f"={len(options) + 1}I", 4 * len(options) + 4, *options)
        self.call(f"{family}_sim_init", byref(self.sim), self.memory,
                  c_size_t(ctypes.sizeof(self.memory)), packed, None)
        self.ports = [Port(ctypes.sizeof(Port)) for _ in range(threads)]
        for thread, port in enumerate(self.ports):
            self.call("sim_port", self.sim, thread, byref(port))

    def call(self, name: str, *arguments: object) -> int:
        status = getattr(self.library, f"p4pmu_{name}")(*arguments)
        if status < 0:
            raise RuntimeError(f"p4pmu_{name} gave {status}")
        return status

    def read(self, address: int, thread: int = 0) -> int | None:
        """A register's value, or None if the access faults."""
        port, value = self.ports[thread], c_uint64()
        return None if port.read(port.context, address, byref(value)) else value.value

    def write(self, address: int, value: int, thread: int = 0) -> bool:
        return not self.ports[thread].write(self.ports[thread].context, address, value)

    def peek(self, address: int) -> int:
        return self.read(address) or 0

    def advance(self, activities: list[bytes], cycles: int, *state: int) -> None:
        self.call(f"{self.family}_sim_advance", self.sim, b"".join(activities),
                  c_size_t(len(activities)), c_uint64(cycles), *state)

    def interrupted(self, thread: int) -> bool:
        return bool(self.call("sim_take_interrupt", self.sim, thread))

    def cpuid(self, leaf: int, register: int, native: int) -> int:
        return native

    def rdpmc(self, index: int) -> int:
        raise NotImplementedError

    def tick(self, thread: int, kernel: bool, ticks: int) -> None:
        raise NotImplementedError


class NetBurst(Chip):
    """A tick lasts 0x130001 cycles, and an event counts its select << 16 plus its mask."""

    CYCLES = 0x130001
    CANCELLED = 4

    def __init__(self, library: Path, model: int, threads: int) -> None:
        super().__init__(library, "netburst", threads, model, 0, threads)

    def rdpmc(self, index: int) -> int:
        return self.peek(0x300 + (index & 0x1F))

    def tick(self, thread: int, kernel: bool, ticks: int) -> None:
        # Everything happens, but only what some ESCR selects is worth telling.
        events = {(address & ~1, select) for address in range(0x3A0, 0x3E2)
                  if (select := self.peek(address) >> 25)}
        # Cycles, the select bit that an event needs (or none), the masks, and the rate.
        steps = [(1 << bit, 0, [1 << bit], 1) for bit in range(16)]
        steps += [(0x10000 << max(bit - 3, 0), 1 << bit, [0, 0xFFFF], 1 << min(bit, 3))
                  for bit in range(6)]
        steps.append((self.CYCLES - sum(step[0] for step in steps), 0, [], 0))

        def activity(unit: int, mask: int, select: int, rate: int) -> bytes:
            return struct.pack("=HH4B8x", unit, mask, select, thread, rate, kernel | self.CANCELLED)

        for cycles, needed, masks, rate in steps:
            busy = [activity(unit, mask, select, rate) for unit, select in events for mask in masks
                    if select & needed == needed]
            self.advance([activity(0, 0, 0, 0), *busy], cycles * ticks)


class Intel(Chip):
    """An event counts its unit mask << 8 plus its code in a tick, given a valid extra register.
    With the LBR on, the i-th newest branch goes from 0x401000 + 16i to 0x402000 + 16i. Where the
    LBR can tell, it took 10 + i cycles, was mispredicted if i is odd, and saw the event of
    counter n happen (i + n) % 4 times."""

    EVTSEL, WIDE, GLOBAL_CTRL = 0x186, 0x4C1, 0x38F
    FIXED_EVENTS = (0xC0, 0x3C, 0x300)
    OUTSTANDING = 1 << 38
    MISPREDICTED = 2

    def __init__(self, library: Path, model: int) -> None:
        super().__init__(library, "intel", 1, model)
        self.knights = model == 0x57

    def cpuid(self, leaf: int, register: int, native: int) -> int:
        if self.knights:
            leaves = {0xA: (0x07280203, 0, 0, 0x503)}
        else:
            leaves = {0xA: (0x07300805, 0, 7, 0x8603), 0x1C: (0xF, 7, 0xF0007, 0)}
        if leaf in leaves:
            return leaves[leaf][register]
        features = {(1, 2): 1 << 15, (7, 3): 0 if self.knights else 1 << 19}
        return native | features.get((leaf, register), 0)

    def rdpmc(self, index: int) -> int:
        return self.peek((0x309 if index >> 30 else 0xC1) + (index & 0xFF))

    def activity(self, event: int, rate: int) -> bytes:
        """It suits any extra register, except one that asks for outstanding requests."""
        return struct.pack("=QII", (1 << 64) - 1 - self.knights * self.OUTSTANDING, event, rate)

    def branch(self, age: int, state: int) -> None:
        self.call("intel_sim_branch", self.sim, c_uint64(0x401000 + 16 * age),
                  c_uint64(0x402000 + 16 * age), 0, state)

    def log_branches(self, kernel: bool) -> None:
        """The counters that log are borrowed, so that the pattern adds nothing to them."""
        logging = {n: self.peek(self.EVTSEL + n) & 0xFFFF for n in range(4)
                   if self.peek(self.EVTSEL + n) >> 35 & 1}
        saved = {address: self.peek(address)
                 for address in [self.GLOBAL_CTRL, *(self.WIDE + n for n in logging)]}
        self.write(self.GLOBAL_CTRL, saved[self.GLOBAL_CTRL] & sum(1 << n for n in logging))
        for n in logging:
            self.write(self.WIDE + n, 0)
        for age in range(32, -1, -1):
            self.advance([self.activity(event, (age + n) % 4) for n, event in logging.items()],
                         1, kernel)
            self.advance([], 9 + age, kernel)
            self.branch(age, kernel | self.MISPREDICTED * (age % 2))
        for address, value in saved.items():
            self.write(address, value)

    def tick(self, thread: int, kernel: bool, ticks: int) -> None:
        # Branches come first, because an overflow freezes the LBR.
        if self.knights:
            for age in range(10, -1, -1):
                self.branch(age, kernel)
        elif self.peek(0x14CE) & 1:
            self.log_branches(kernel)
        events = {self.peek(self.EVTSEL + n) & 0xFFFF for n in range(8)}.union(self.FIXED_EVENTS)
        # One activity reaches both registers of a pair, so each counts as often as the first.
        events = {event - 0x100 if event in (0x2B7, 0x227) else event for event in events}
        for bit in range(16):
            busy = [self.activity(event, 1) for event in events if event >> bit & 1]
            if self.knights and 0x1B7 in events and 0x1B7 >> bit & 1:
                busy.append(struct.pack("=QII", self.OUTSTANDING | 0xFFFF, 0x1B7, 1))
            self.advance(busy, ticks << bit, kernel)


class Modern(Chip):
    """A core without an LBR. An event counts its own code in a tick, whatever its cmask, inv and
    edge, and on whichever of a pair of offcore registers it is."""

    ENABLE, COMPARISON = 1 << 22, 0xFF840000
    FEATURE_LEAVES = (1, 7, 0x80000001)  # these add bits to QEMU's answer; others replace it
    SMT = 4
    selects = range(0)

    def __init__(self, library: Path, family: int, model: int, smt: bool, leaves: Leaves) -> None:
        core_type = leaves.get(0x1A, [0])[0]
        super().__init__(library, "intel", 1, model, self.SMT * smt, family, core_type)
        self.leaves = leaves

    def cpuid(self, leaf: int, register: int, native: int) -> int:
        if leaf not in self.leaves:
            return native
        return self.leaves[leaf][register] | native * (leaf in self.FEATURE_LEAVES)

    def running(self) -> dict[int, int]:
        """The enabled event selects, by address."""
        return {address: select for address in self.selects
                if (select := self.peek(address)) & self.ENABLE}

    def happen(self, amounts: dict[int, int], counting: set[int], kernel: bool, ticks: int) -> None:
        """Make each event happen so often in a tick, for the selects at `counting` alone."""
        saved = self.running()
        for address, select in saved.items():
            self.write(address, select & ~self.COMPARISON if address in counting else 0)
        for bit in range(max(amounts.values(), default=0).bit_length()):
            self.advance([struct.pack("=QII", (1 << 64) - 1, event, 1)
                          for event, amount in amounts.items() if amount >> bit & 1],
                         ticks << bit, kernel)
        for address, select in saved.items():
            self.write(address, select)


class Core(Modern):
    """Intel's. A tick has 0x400 slots, which PERF_METRICS always splits as SPLIT does."""

    selects = range(0x186, 0x18E)
    LBR_TOS = 0x1C9
    SECOND_OFFCORE = (0x1BB, 0x12B, 0x2B7)
    # In 255ths: retiring, bad speculation, front end and back end; then a part of each: heavy
    # operations, mispredicts, fetch latency and memory.
    SPLIT = (102, 17, 51, 85, 34, 12, 31, 60)
    FIXED = {**{event: event for event in (0xC0, 0x3C, 0x300, 0x400)},
             **{0x8000 + 0x100 * n: round(0x400 * share / 255) for n, share in enumerate(SPLIT)}}

    # Linux gives up an LBR whose top does not keep a value, as it does under a hypervisor.
    def read(self, address: int, thread: int = 0) -> int | None:
        return 0 if address == self.LBR_TOS else super().read(address, thread)

    def write(self, address: int, value: int, thread: int = 0) -> bool:
        return address == self.LBR_TOS or super().write(address, value, thread)

    def rdpmc(self, index: int) -> int:
        return self.peek((0x309 if index >> 30 else 0x329 if index >> 29 else 0xC1) + index % 256)

    def tick(self, thread: int, kernel: bool, ticks: int) -> None:
        events = {address: select & 0xFFFF for address, select in self.running().items()}
        # One activity reaches both offcore registers, so the second has a turn of its own.
        second = {address for address in events if events[address] in self.SECOND_OFFCORE}
        for counting, fixed in ((set(events) - second, self.FIXED), (second, {})):
            amounts = {events[address]: events[address] for address in counting}
            self.happen(amounts | fixed, counting, kernel, ticks)


class Zen(Modern):
    """Bits 8 to 11 of an event's code go above its unit mask."""

    selects = range(0xC0010200, 0xC001020C, 2)

    def rdpmc(self, index: int) -> int:
        return self.peek(self.selects[index] + 1)

    def tick(self, thread: int, kernel: bool, ticks: int) -> None:
        running = self.running()
        events = {select >> 16 & 0xF0000 | select & 0xFFFF for select in running.values()}
        self.happen({event: event for event in events}, set(running), kernel, ticks)
