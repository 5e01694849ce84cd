"""The amalgamation of each family alone, and of everything at once."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import support
from amalgam import AMALGAMATE, MEMORY, MODELS, Case, needed
from support import output

STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wmissing-prototypes",
          "-Werror"]
I386 = ["-m32", "-ffreestanding", "-fno-pic", "-fno-stack-protector", "-mgeneral-regs-only",
        "-Wframe-larger-than=1024"]
# Without optimisation, a call of something that was left out is the hardest to get rid of.
BUILDS = [("netburst", "clang -O2", []), ("intel", "cc -Os", ["--with=simulators"]),
          ("amd", "cc -O0", ["--with=simulators"]), ("arm", "cc -O0", ["--with=descriptions"]),
          ("power8", "cc -Os", ["--with=simulators"])]


class Choices(Case):
    def build(self, family, compiler, options):
        folder = self.folder / family
        output(AMALGAMATE, "--pmu", family, *options, folder)
        output(*compiler.split(), *STRICT, *I386, "-c", "p4pmu.c", cwd=folder)
        return needed(folder / "p4pmu.o") - MEMORY

    def test_each_family_has_small_frames_and_needs_only_mem_functions_on_i386(self):
        if not shutil.which("clang"):
            support.missing("clang")
        with ThreadPoolExecutor(2) as pool:
            self.assertEqual(dict(zip(MODELS, pool.map(self.build, *zip(*BUILDS)))),
                             {family: set() for family in MODELS})

    def test_with_every_part_it_answers_as_the_library_does(self):
        output(AMALGAMATE, "--pmu", ",".join(MODELS),
               "--with", "descriptions,spellings,linux,metrics,simulators,catalogue,records",
               self.folder)
        theirs = self.library_answers()
        self.assert_same_lines(self.answers(self.folder, self.folder / "p4pmu.c", *STRICT), theirs)
        defined = output("nm", self.folder / "answers")
        for name in ("linux_verdict", "metric_at", "power8_sim_init", "entry_describe",
                     "ring_read"):
            self.assertIn(f" T p4pmu_{name}\n", defined)


if __name__ == "__main__":
    support.main()
