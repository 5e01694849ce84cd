"""tools/amalgamate and the freestanding build, with no optional part."""

import re
import subprocess

import support
from amalgam import AMALGAMATE, MEMORY, MODELS, Case, needed
from support import SOURCE, output


class Amalgamate(Case):
    def test_meson_builds_an_i386_core_with_small_frames_that_needs_only_mem_functions(self):
        (self.folder / "i386.ini").write_text(
            "[binaries]\nc = ['cc', '-m32', '-Wframe-larger-than=1024']\nar = 'ar'\n"
            "[host_machine]\nsystem = 'none'\ncpu_family = 'x86'\ncpu = 'i686'\nendian = 'little'\n"
            "[built-in options]\nc_link_args = ['-nostdlib']\n")
        output("meson", "setup", "build", SOURCE, "--cross-file=i386.ini", "-Dfreestanding=true",
               "-Dfamilies=netburst", "-Dwerror=true", "-Doptimization=s", "-Ddebug=false",
               f"--prefix={self.folder}/root", "--libdir=lib", cwd=self.folder)
        output("meson", "install", "-C", self.folder / "build")
        self.assertEqual(sorted(path.name for path in self.folder.glob("root/*/*")),
                         ["libp4pmu.a", "p4pmu.h"])
        library = self.folder / "root/lib/libp4pmu.a"
        self.assertEqual(needed(library) - MEMORY, set())
        self.assertIn("elf32-i386", code := output("objdump", "-d", "--no-show-raw-insn", library))
        self.assertEqual(re.findall(r":\tf\w+|%[xy]?mm\d", code), [])

        defined = set(re.findall(r" T (\S+)", output("nm", library)))
        header = self.folder / "root/include/p4pmu.h"
        declared = set(re.findall(r"^P4PMU_API[^(;]*?(p4pmu_\w+)\(", header.read_text(), re.M))
        self.assertLessEqual({"p4pmu_driver_open", "p4pmu_netburst", "p4pmu_event_parse"}, declared)
        self.assertLessEqual(declared, defined)
        self.assertEqual([name for name in defined if re.search(
            "_sim_|metric|linux_(group|verdict)|evtsel|power8|ring|counters_open", name)], [])
        self.assertNotRegex(library.read_bytes(), rb"branch_miss_rate|Pentium 4, model|paranoid is")
        output("c++", "-xc++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", header)

    def test_it_answers_as_the_library_does_but_for_the_parts_left_out(self):
        output(AMALGAMATE, *(f"--pmu={family}" for family in MODELS), self.folder)
        ours = self.answers(self.folder, self.folder / "p4pmu.c", "-Wall", "-Wextra", "-Werror")
        theirs = self.library_answers()
        left_out = ("For perf:", "Spelling:", "PAPI_")
        self.assert_same_lines(*([line.split("\t")[0] for line in lines
                                  if not line.startswith(left_out)] for lines in (ours, theirs)))
        self.assertEqual([line for line in ours if re.search(r"\t.", line)][:3], [])
        read = [{line for line in lines if re.fullmatch("Spelling: .* read", line)}
                for lines in (ours, theirs)]
        self.assertEqual((read[0], len(read[1])), (set(), 12))
        self.assertEqual({line for line in ours if "For perf:" in line},
                         {"For perf: this libp4pmu was built without its model of Linux; build it "
                          "with that part, or use another target\t"})

    def test_a_model_stands_for_its_family_and_a_second_run_changes_nothing(self):
        source = self.folder / "new/folder/p4pmu.c"
        output(AMALGAMATE, "--pmu", "netburst", source.parent)
        first = source.stat().st_mtime_ns
        output(AMALGAMATE, "--pmu", "NetBurst_P", source.parent)
        self.assertEqual(source.stat().st_mtime_ns, first)
        self.assertEqual(sorted(path.name for path in source.parent.iterdir()),
                         ["p4pmu.c", "p4pmu.h"])
        self.assertIn("Permission is hereby granted", source.read_text())

    def test_a_bad_request_gets_its_reason_and_writes_nothing(self):
        (self.folder / "file").touch()
        for arguments, reason in [("--pmu pentium5 out", "unknown PMU 'pentium5'; choose from"),
                                  ("--pmu amd --with all out", "unknown part 'all'; choose from"),
                                  ("--pmu arm --with simulators out", "no simulator of Arm's"),
                                  ("out", "required: --pmu"),
                                  ("--pmu amd file/out", "Not a directory")]:
            done = subprocess.run([AMALGAMATE, *arguments.split()], cwd=self.folder, text=True,
                                  capture_output=True)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(reason, done.stderr)
            self.assertNotIn("Traceback", done.stderr)
            self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    support.main()
