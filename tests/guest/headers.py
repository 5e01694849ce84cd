"""Debian's headers for the guest's kernel, unpacked beside it, to build a module with."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import image


def download(release: str, home: Path) -> None:
    stem = release.removesuffix("-amd64")
    packages = [f"linux-headers-{release}", f"linux-headers-{stem}-common", f"linux-kbuild-{stem}"]
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        fetch = subprocess.run(["apt-get", "download", *packages], cwd=scratch,
                               capture_output=True, text=True)
        if fetch.returncode:
            raise image.Missing(f"the headers of Linux {release}; if Debian has dropped them, "
                                f"delete {home.parent}: {fetch.stderr.strip()}")
        for package in Path(scratch).glob("*.deb"):
            image.output("dpkg-deb", "-x", package, Path(scratch, "root"))
        # Only this file knows where the packages would be installed.
        makefile = Path(scratch, f"root/usr/src/linux-headers-{release}/Makefile")
        makefile.write_text(makefile.read_text().replace("/usr/src/", f"{home}/usr/src/"))
        Path(scratch, "root").rename(home)


def kbuild(series: str) -> Path:
    """The folder to give to `make -C`."""
    if not shutil.which("make"):
        raise image.Missing("make")
    cache = image.prepare(series)
    release = re.findall(rb"vermagic=(\S+)", (cache / "msr.ko").read_bytes())[0].decode()
    home = cache / f"headers-{release}"
    if not home.exists():
        download(release, home)
    return home / f"usr/src/linux-headers-{release}"
