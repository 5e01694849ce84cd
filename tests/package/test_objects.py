"""What the compiled library needs, offers and keeps, and that each header stands alone."""

import platform
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, SOURCE, output

HEADERS = sorted((SOURCE / "include/p4pmu").glob("*.h"))
NO_FLOAT = ["-mgeneral-regs-only"] if platform.machine() in ("x86_64", "aarch64") else []
KIB = 1024
# What counting added to a static program before the tables of Intel's, AMD's and Arm's main cores.
COUNTING_KIB_BEFORE = 356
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

    def test_the_core_the_families_and_the_simulators_are_freestanding(self):
        sources = [path for path in (SOURCE / "lib").rglob("*.c")
                   if "backend" not in path.parts and path.name != "metric.c"]
        self.assertGreater(len(sources), 50)
        sources += BUILD.glob("lib/pmu/*_tables.c")
        output("cc", "-std=c11", "-ffreestanding", "-nostdinc", "-nostdlib", "-r", *NO_FLOAT,
               "-isystem", output("cc", "-print-file-name=include").strip(),
               "-I", SOURCE / "include", "-I", SOURCE / "lib",
               *sources, "-o", self.folder / "kernel.o")
        self.assertEqual(needed(self.folder / "kernel.o") - MEMORY, set())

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

    def test_a_static_link_has_a_detached_part_only_if_it_names_the_family_and_uses_the_part(self):
        def parts(pmu, call):
            (self.folder / "one.c").write_text(
                "#include <p4pmu/p4pmu.h>\nint main(void) { struct p4pmu_registers set = { 0 };"
                f"struct p4pmu_entry entry = {{ sizeof entry }}; const void *pmu = {pmu};"
                f"return {call}; }}")
            output("cc", "-I", SOURCE / "include", "one.c", BUILD / "libp4pmu.a",
                   "-Wl,--gc-sections", "-o", "one", cwd=self.folder)
            output(self.folder / "one")
            return {name.removeprefix("p4pmu_netburst_")
                    for _, name in symbols("--defined-only", self.folder / "one")
                    if re.fullmatch("p4pmu_netburst_(rows|driver|manual|descriptions)", name)}

        by_address = 'p4pmu_registers_add(pmu, &set, "0x3b8", NULL) != 0'
        listing = "p4pmu_pmu_entry(pmu, 60, &entry) != 1 || !*entry.description"
        self.assertEqual(parts("p4pmu_netburst(2)", "!pmu"), {"rows"})
        self.assertEqual(parts("p4pmu_netburst(2)", by_address), {"rows", "driver"})
        self.assertEqual(parts("p4pmu_netburst(2)", listing), {"rows", "manual", "descriptions"})
        self.assertEqual(parts("p4pmu_knl()", f"!({by_address}) || {listing}"), set())

    def test_the_tables_are_small_and_their_rows_need_no_relocation(self):
        tables = [path for path in built_objects() if path.name.endswith("_tables.c.o")]
        self.assertGreaterEqual(len(tables), 6)
        self.assertLessEqual(int(output("size", "-t", *tables).split()[-3]), 400 * KIB)
        # Only the one struct of each catalogue and of each model has pointers.
        sections = re.findall(r"RELOCATION RECORDS FOR \[(?!\.debug)(.*)\]",
                              output("objdump", "-r", *tables))
        self.assertGreater(len(sections), 50)
        self.assertEqual([name for name in sections
                          if not name.endswith(("_catalogue", "_events"))], [])

    def test_a_static_program_that_counts_on_any_host_stays_small(self):
        output("cc", "-static", "-s", "-Wl,--gc-sections", "-I", SOURCE / "include",
               SOURCE / "examples/count-region.c", BUILD / "libp4pmu.a", "-o", self.folder / "any")
        (self.folder / "bare.c").write_text('#include <stdio.h>\nint main(int n, char **words) '
                                            '{ return printf("%d %s", n, *words); }')
        output("cc", "-static", "-s", "-Wl,--gc-sections", "bare.c", "-o", "bare", cwd=self.folder)
        added = (self.folder / "any").stat().st_size - (self.folder / "bare").stat().st_size
        self.assertLessEqual(added, (COUNTING_KIB_BEFORE + 700) * KIB)

    def test_nothing_runs_at_load_time(self):
        self.assertNotRegex(output("size", "-A", *built_objects()), r"\.((pre)?init_array|ctors)")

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
