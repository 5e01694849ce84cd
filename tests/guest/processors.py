"""The processors that `run --cpu` offers."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import chips


class Processor(NamedTuple):
    family: int
    model: int
    threads: int  # of each core
    features: str  # for QEMU's -cpu; `level` is the highest CPUID leaf
    cores: tuple[chips.Leaves, ...] = ()  # of a modern processor: what the kernel sees of each

    def cpus(self, library: Path) -> list[tuple[chips.Chip, int]]:
        """The simulator of each logical CPU, and which thread of it that CPU is."""
        if self.family == 15:
            chip = chips.NetBurst(library, self.model, self.threads)
            return [(chip, thread) for thread in range(self.threads)]
        if not self.cores:
            return [(chips.Intel(library, self.model), 0)]
        kind = chips.Core if self.family == 6 else chips.Zen
        return [(kind(library, self.family, self.model, self.threads > 1, leaves), 0)
                for leaves in self.cores for _ in range(self.threads)]

    def qemu_options(self) -> list[str]:
        cores = len(self.cores) or 1
        return ["-cpu", f"Nehalem,family={self.family},model={self.model},{self.features}",
                "-smp", f"{cores * self.threads},sockets=1,cores={cores},threads={self.threads}"]


def intel(eax: int, ecx: int, edx: int) -> chips.Leaves:
    """A core with PERF_CAPABILITIES and this leaf 0xA."""
    return {1: (0, 0, 1 << 15, 0), 0xA: (eax, 0, ecx, edx)}


def alder_lake(core_type: int) -> chips.Leaves:
    """Leaf 0xA tells only what both kinds of core have."""
    return intel(0x07300605, 7, 0x8603) | {7: (0, 0, 0, 1 << 15), 0x1A: (core_type, 0, 0, 0)}


TSX: chips.Leaves = {7: (0, 1 << 11, 0, 0)}
SERVER = intel(0x08300805, 0xF, 0x8604) | TSX
SIX_COUNTERS: chips.Leaves = {0x80000001: (0, 0, 1 << 23, 0)}
PERFMON_V2: chips.Leaves = {0x80000022: (1, 6, 0, 0)}
AMD = "level=0x10,xlevel=0x80000022,vendor=AuthenticAMD,model-id=AMD Zen"
# Under a hypervisor Linux probes the offcore registers with a bit that Knights Landing reserves,
# and gives them up when that faults.
BARE = "level=0x1c,-hypervisor"

PROCESSORS = {
    "p4": Processor(15, 4, 1, "level=5"),
    "p4-ht": Processor(15, 4, 2, "level=5"),
    "p4-northwood": Processor(15, 2, 1, "level=5"),
    "knl": Processor(6, 0x57, 1, BARE),
    "srf": Processor(6, 0xAF, 1, BARE),
    "hsw": Processor(6, 0x3C, 2, "stepping=3,level=0xd", (intel(0x07300403, 0, 0x603),)),
    "skx": Processor(6, 0x55, 2, "stepping=4,level=0x16", (intel(0x07300404, 0, 0x603) | TSX,)),
    "icx": Processor(6, 0x6A, 1, "stepping=6,level=0x1b", (SERVER,)),
    "spr": Processor(6, 0x8F, 1, "stepping=8,level=0x20", (SERVER,)),
    "adl": Processor(6, 0x97, 1, "stepping=2,level=0x20",
                     (alder_lake(0x40000001), alder_lake(0x20000001))),
    "zen2": Processor(0x17, 0x31, 1, f"stepping=0,{AMD}", (SIX_COUNTERS,)),
    "zen4": Processor(0x19, 0x11, 1, f"stepping=1,{AMD}", (SIX_COUNTERS | PERFMON_V2,)),
}
