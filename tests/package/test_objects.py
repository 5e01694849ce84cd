"""What the compiled library needs, offers and keeps, and that each header stands alone."""

import platform
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, SOURCE, output

HEADERS = sorted((SOURCE / "include/p4pmu").glob("*.h"))
NO_FLOAT = ["-mgeneral-regs-only"] if platform.machine() in ("x86_64", "aarch64") else []
MEMORY = {"memcpy", "memmove", "memset", "memcmp", "memchr"}
COMPILER_SUPPORT = re.compile(r"__(u?(div|mod|divmod|mul)o?[dt]i[34]|(popcount|ctz|clz)[sd]i2)"
                              r"|__stack_chk_fail(_local)?|_GLOBAL_OFFSET_TABLE_")
NO_SYSTEM_CALL = re.compile(r"(__)?(mem[a-z]+|str[a-z_]+|v?snprintf)(_chk)?|__isoc23_str[a-z]+"
                            r"|[mc]alloc|reallocarray|free|(new|free)locale|pthread_(self|equal)"
                            r"|getpagesize|__errno_location")


def symbols(*arguments):
    """(kind, name) for each symbol that nm lists."""
    rows = (line.split() for line in output("nm", *arguments).splitlines())
    return {(row[-2], row[-1]) for row in rows if len(row) > 1}


def needed(*files):
    """What the files use and none of them defines."""
    found = symbols(*files)
    undefined = {name for kind, name in found if kind == "U"}
    return {name for name in undefined - {name for kind, name in found if kind != "U"}
            if not COMPILER_SUPPORT.fullmatch(name)}


class Objects(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_the_core_and_a_kernel_s_use_of_it_are_freestanding(self):
        sources = [path for path in (SOURCE / "lib").rglob("*.c")
                   if "backend" not in path.parts and path.name != "metric.c"]
        self.assertGreater(len(sources), 50)
        output(sys.executable, SOURCE / "tools/generate_tables.py", self.folder,
               *SOURCE.glob("lib/pmu/*/*.events"))
        sources += self.folder.glob("*_tables.c")
        output("cc", "-std=c11", "-ffreestanding", "-nostdinc", "-nostdlib", "-r", *NO_FLOAT,
               "-isystem", output("cc", "-print-file-name=include").strip(),
               "-I", SOURCE / "include", "-I", SOURCE / "lib",
               *sources, SOURCE / "examples/kernel.c", "-o", self.folder / "kernel.o")
        self.assertEqual(needed(self.folder / "kernel.o") - MEMORY,
                         {"rdmsr_safe", "wrmsr_safe", "unmask_counter_interrupt"})

    def test_the_optimised_core_calls_only_mem_functions(self):
        objects = [path for path in built_objects() if "backend" not in path.name]
        self.assertGreater(len(objects), 50)
        self.assertLessEqual(needed(*objects), MEMORY)

    def test_only_the_call_table_calls_the_system(self):
        table = [path for path in built_objects() if path.name.endswith("linux_os.c.o")]
        others = [path for path in built_objects() if path not in table]
        self.assertIn("epoll_wait", needed(*table))
        self.assertEqual({name for name in needed(*others) if not NO_SYSTEM_CALL.fullmatch(name)},
                         {"p4pmu_os"})

    def test_there_is_no_mutable_global_and_no_name_outside_the_prefix(self):
        for line in output("size", "-A", *built_objects()).splitlines():
            self.assertNotRegex(line, r"^\.t?(bss|data(?!\.rel\.ro))\S*\s+[1-9]")
        for _, name in symbols("-g", "--defined-only", *built_objects()):
            self.assertRegex(name, "^(p4pmu_|__x86)")

    def test_the_exports_are_the_declared_functions_at_the_version_that_brought_them(self):
        released = declared(SOURCE / "tests/release/1.0.0")
        library = BUILD / "libp4pmu.so.1"
        exported = {name for kind, name in symbols("-D", "--defined-only", library) if kind != "A"}
        self.assertEqual(exported, {f"{name}@@P4PMU_1.{0 if name in released else 1}"
                                    for name in declared(SOURCE)})
        self.assertGreater(len(released), 100)
        dynamic = output("readelf", "-d", library)
        self.assertIn("[libp4pmu.so.1]", dynamic)
        self.assertEqual(re.findall(r"NEEDED.*\[(?!ld-)(.*)\]", dynamic), ["libc.so.6"])

    def test_a_static_link_pays_only_for_the_families_that_it_names(self):
        output("cc", "-I", SOURCE / "include", SOURCE / "examples/plan.c", BUILD / "libp4pmu.a",
               "-o", self.folder / "plan")
        names = " ".join(name for _, name in symbols(self.folder / "plan"))
        self.assertIn("p4pmu_netburst_rows", names)
        self.assertNotRegex(names, "evtsel|intel|knl|power8|p4pmu_sim|p4pmu_counters")

    def test_each_header_compiles_alone_as_c_and_as_cxx(self):
        umbrella = (SOURCE / "include/p4pmu/p4pmu.h").read_text()
        self.assertEqual({*re.findall(r"<p4pmu/(.*)>", umbrella), "p4pmu.h"},
                         {header.name for header in HEADERS})
        for compiler in ("cc -xc -std=c11", "c++ -xc++ -std=c++11"):
            output(*compiler.split(), "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wpadded",
                   "-Wshadow", "-Werror", "-I", SOURCE / "include", *HEADERS)
        subprocess.run(["c++", "-xc++", "-", "-xnone", BUILD / "libp4pmu.a",
                        "-I", SOURCE / "include", "-o", self.folder / "cxx"],
                       check=True, text=True,
                       input="#include <p4pmu/p4pmu.h>\nint main() { return !p4pmu_knl(); }")


def declared(root):
    return {name for header in root.glob("include/p4pmu/*.h")
            for name in re.findall(r"^P4PMU_API[^(;]*?(p4pmu_\w+)\(", header.read_text(), re.M)}


def built_objects():
    return sorted(BUILD.glob("libp4pmu.so.*.p/*.o"))


if __name__ == "__main__":
    support.main()
