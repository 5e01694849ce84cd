"""Builds the guest: Debian's kernel with its accessor table pointed at shim.c, and an initramfs."""

from __future__ import annotations

import fcntl
import hashlib
import lzma
import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = ("tick", "probe", "msr")
PACKAGES = {"qemu-system-x86_64": "qemu-system-x86", "busybox": "busybox-static", "cpio": "cpio",
            "xz": "xz-utils", "zstd": "zstd", "gcc": "gcc", "objcopy": "binutils",
            "apt-get": "apt"}
ACCESSORS = ("read_msr", "write_msr", "read_msr_safe", "write_msr_safe", "read_pmc", "cpuid")
# Emulation makes all work slow, so Linux leaves out what no test needs. Without norandmaps, QEMU
# would translate a program's code again each time that it runs.
SKIPPED = ("jent_mod_init", "trace_eval_init", "bpf_tcp_ca_kfunc_init", "bpf_dummy_struct_ops_init",
           "load_system_certificate_list", "slab_sysfs_init", "init_ima", "init_evm", "inet6_init",
           "crypto_kdf108_init", "init_encrypted", "i8042_init")
QUICK = ("nokaslr norandmaps mitigations=off cryptomgr.notests rodata=off noreplace-smp "
         f"init_on_alloc=0 initcall_blacklist={','.join(SKIPPED)}")
# Switching to a counted task takes longer than Linux's usual time slice, on a busy host far longer.
# Two such tasks on one CPU would preempt each other and do almost no work. Linux 6.1 has another
# name for the slice.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /tmp /etc /run/lock
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
echo 'nobody:x:65534:65534::/tmp:/bin/sh' >/etc/passwd; chmod 1777 /tmp /run/lock
for pmu in /sys/devices/cpu*; do echo 0 2>/dev/null >$pmu/rdpmc; done  # QEMU faults on RDPMC
mount -t debugfs debug /sys/kernel/debug
for slice in /sys/kernel/debug/sched/base_slice_ns /sys/kernel/debug/sched/min_granularity_ns; do
    [ ! -e $slice ] || echo 500000000 >$slice
done
umount /sys/kernel/debug
insmod /msr.ko; stty -F /dev/ttyS1 raw 115200; cd /tmp
{ sh /command </stdin 2>&1; echo "guest-exit $?" >/dev/ttyS0; } | cat >/dev/ttyS1
poweroff -f
"""


class Missing(Exception):
    """A prerequisite that this machine lacks."""


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries(program: Path) -> list[Path]:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    return [Path(path) for path in re.findall(r"(/\S+) \(0x", listing)]


def busybox() -> Path:
    path = shutil.which("busybox")
    if not path or libraries(Path(path)):
        raise Missing("busybox-static")
    return Path(path)


def qemu(kernel: Path, ramdisk: Path, scratch: Path, arguments: str) -> list[str]:
    append = f"console=ttyS0 8250.nr_uarts=2 pnpacpi=off panic=-1 quiet {QUICK} "
    return ["qemu-system-x86_64", "-accel", "tcg", "-nodefaults", "-display", "none", "-m", "512",
            "-no-reboot", "-kernel", str(kernel), "-initrd", str(ramdisk),
            "-append", append + arguments,
            "-serial", f"file:{scratch}/console", "-serial", f"file:{scratch}/stdout"]


def initramfs(cache: Path, scratch: Path, command: str, stdin: bytes, files: list[Path]) -> Path:
    """Programs go to /bin with their shared libraries, other files to /tmp."""
    root = scratch / "root"
    for name in ("bin", "dev", "lib", "tmp"):
        (root / name).mkdir(parents=True)
    for file in [busybox(), *(cache / tool for tool in TOOLS), *files]:
        if not file.read_bytes().startswith((b"\x7fELF", b"#!/")):
            shutil.copy(file, root / "tmp")
            continue
        shutil.copy(file, root / "bin")
        for library in libraries(file):
            loader = "ld-linux" in library.name
            folder = root / (library.parent.relative_to("/") if loader else "lib")
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, folder)
    shutil.copy(cache / "msr.ko", root)
    (root / "command").write_text(command + "\n")
    (root / "stdin").write_bytes(stdin)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    output("sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs", cwd=root)
    return scratch / "initramfs"


def download(series: str, cache: Path, scratch: Path) -> None:
    """Fetch the newest kernel of a series with apt, without installing it."""
    pattern = rf"^linux-image-{re.escape(series)}\.[-0-9]+(\+deb[0-9]+)?-amd64$"
    found = output("apt-cache", "search", "--names-only", pattern).splitlines()
    if not found:
        raise Missing(f"a Debian package of Linux {series}; apt-get update may bring one")
    newest = max((line.split()[0] for line in found),
                 key=lambda name: [int(part) for part in re.findall(r"\d+", name)])
    fetch = subprocess.run(["apt-get", "download", newest], cwd=scratch, capture_output=True,
                           text=True)
    if fetch.returncode:
        raise Missing(f"{newest}, which apt-get could not download: {fetch.stderr.strip()}")
    output("sh", "-c", "dpkg-deb --fsys-tarfile *.deb | tar x --wildcards '*/vmlinuz-*' "
           "'*/msr.ko*'", cwd=scratch)
    module = next(scratch.rglob("msr.ko*"))
    packed = module.read_bytes()
    (cache / "msr.ko").write_bytes(lzma.decompress(packed) if module.suffix == ".xz" else packed)
    image = next(scratch.rglob("vmlinuz-*")).read_bytes()
    offset, size = struct.unpack_from("<II", image, 0x248)
    payload = image[(image[0x1F1] + 1) * 512 + offset:][:size - 4]
    tool = "xz" if payload.startswith(b"\xfd7zXZ") else "zstd"
    with open(cache / "unpacking", "wb") as vmlinux:
        subprocess.run([tool, "-dc"], input=payload, stdout=vmlinux, check=True)
    (cache / "unpacking").replace(cache / "original")


def read_symbols(cache: Path, scratch: Path) -> dict[int, str]:
    wanted = "|".join(["pv_ops", "_stext", "_etext", *(f"native_{name}" for name in ACCESSORS)])
    ramdisk = initramfs(cache, scratch, f"grep -E ' ({wanted})$' /proc/kallsyms", b"", [])
    subprocess.run(qemu(cache / "original", ramdisk, scratch, ""), check=True, timeout=300)
    rows = (line.split() for line in (scratch / "stdout").read_text().splitlines())
    return {int(address, 16): name for address, _, name in rows}


def compile_shim(home: int, scratch: Path) -> tuple[bytes, dict[str, int]]:
    """The shim's code for the address `home`, and its symbols."""
    shim = scratch / "shim"
    output("gcc", "-O2", "-ffreestanding", "-nostdlib", "-static", "-fno-pic", "-mcmodel=kernel",
           "-mno-red-zone", "-mgeneral-regs-only", "-fno-stack-protector", "-fno-jump-tables",
           "-fno-asynchronous-unwind-tables", f"-Wl,-Ttext={home:#x},-e,shim_cpuid,--build-id=none",
           HERE / "shim.c", "-o", shim)
    output("objcopy", "-O", "binary", "-j", ".text", shim, scratch / "shim.bin")
    rows = (row.split() for row in output("nm", shim).splitlines())
    return (scratch / "shim.bin").read_bytes(), {name: int(at, 16) for at, _, name in rows}


def install_shim(image: bytearray, symbols: dict[int, str], scratch: Path) -> None:
    """Put the shim in the padding of the text section and point six pv_ops slots at it."""
    address_of = {name: address for address, name in symbols.items()}
    table, count = struct.unpack_from("<Q16xH", image, 0x20)
    segments = [struct.unpack_from("<8xQQ8xQ", image, table + 56 * i) for i in range(count)]

    def offset(address: int) -> int:
        return next(at + address - start for at, start, size in segments
                    if 0 <= address - start < size)

    text, end = offset(address_of["_stext"]), offset(address_of["_etext"] - 1)
    padding = re.compile(rb"\xcc{8192}|\x90{8192}|\x00{8192}").search(image, text, end)
    if not padding:
        raise SystemExit("this kernel has no room for the shim")
    home = (address_of["_stext"] + padding.start() - text + 4095) & ~4095
    code, entry = compile_shim(home, scratch)
    image[offset(home):offset(home) + len(code)] = code
    left = set(ACCESSORS)
    for slot in range(offset(address_of["pv_ops"]), offset(address_of["pv_ops"]) + 400, 8):
        name = symbols.get(struct.unpack_from("<Q", image, slot)[0], "").removeprefix("native_")
        if name in ACCESSORS:
            struct.pack_into("<Q", image, slot, entry[f"shim_{name}"])
            left.discard(name)
    if left:
        raise SystemExit(f"accessors not found in pv_ops: {left}")


def build(series: str, cache: Path, scratch: Path) -> None:
    for tool in TOOLS:
        output("gcc", "-O2", "-static", "-D_GNU_SOURCE", HERE / f"{tool}.c", "-o", cache / tool)
    if not (cache / "original").exists():
        download(series, cache, scratch)
    image = bytearray((cache / "original").read_bytes())
    install_shim(image, read_symbols(cache, scratch), scratch)
    (cache / "patching").write_bytes(image)
    (cache / "patching").replace(cache / "vmlinux")


def prepare(series: str) -> Path:
    """The folder that holds the patched kernel and the guest's tools, built when they change."""
    if absent := [package for tool, package in PACKAGES.items() if not shutil.which(tool)]:
        raise Missing(" ".join(absent))
    busybox()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "libp4pmu", series)
    cache.mkdir(parents=True, exist_ok=True)
    sources = b"".join(file.read_bytes() for file in [*sorted(HERE.glob("*.c")), Path(__file__)])
    digest = hashlib.sha256(sources).hexdigest()
    with open(cache / "stamp", "a+") as stamp, tempfile.TemporaryDirectory() as scratch:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != digest:
            stamp.truncate(0)
            build(series, cache, Path(scratch))
            stamp.write(digest)
    return cache
