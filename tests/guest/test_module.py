"""The example module builds without a warning beside Linux's headers, loads and counts."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import headers
import image
import support
from boot import Boot
from test_netburst import DUMP, LITTER

COUNT = "cat /sys/module/p4count/parameters/count"
LOAD = "insmod /bin/p4count.ko"
# In one tick, as docs/guest.md says.
INSTRUCTIONS, CYCLES = 0x20005, 0x130001


class Module(Boot):
    steps = {
        "before": f"{LITTER}; {DUMP}",
        "user": f"{LOAD} event=instructions:u && tick 1000 && tick -k 7 && {COUNT}; rmmod p4count",
        "wide": f"{LOAD} event=cycles && for i in 1 2 3; do tick 500000; {COUNT}; done; "
                "rmmod p4count",
        "typo": f"{LOAD} event=instructoins; dmesg | grep p4count:",
        "after": DUMP,
        "intruder": f"{LOAD} && tick 10 && msr 3b8=0 3b9=0 && {COUNT}; rmmod p4count",
    }

    @classmethod
    def setUpClass(cls):
        try:
            kbuild = headers.kbuild("6.12")
        except image.Missing as lack:
            support.missing(str(lack))
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "module")
        shutil.copytree(support.SOURCE / "examples/module", folder)
        support.output(support.SOURCE / "tools/amalgamate", "--pmu", "netburst", folder)
        cls.build = subprocess.run(
            ["make", "-j2", "-C", kbuild, f"M={folder}", "W=1", "CONFIG_DEBUG_INFO_BTF_MODULES=",
             "KCFLAGS=-g0 -Wframe-larger-than=1024"], capture_output=True, text=True)
        if cls.build.returncode:
            raise AssertionError(cls.build.stdout + cls.build.stderr)
        cls.options = ["--cpu=p4", f"--add={folder}/p4count.ko"]
        super().setUpClass()

    def test_neither_the_compiler_nor_objtool_nor_modpost_warns(self):
        self.assertIn("p4pmu.o", self.build.stdout)
        self.assertNotRegex(self.build.stderr, r"(?i)(p4pmu|p4count|main)\b.*warning|modpost")

    def test_the_count_is_exact(self):
        self.assertEqual(self.output("user"), f"{1000 * INSTRUCTIONS} exact\n")

    def test_the_count_goes_past_the_counter_s_40_bits(self):
        self.assertEqual(self.output("wide").splitlines(),
                         [f"{reads * 500000 * CYCLES} exact" for reads in (1, 2, 3)])

    def test_the_reason_for_a_refusal_reaches_the_log(self):
        self.assertIn("has no event 'instructoins'", self.output("typo"))

    def test_unloading_restores_the_registers(self):
        self.assert_restored("before", "after")

    def test_another_user_of_the_registers_makes_the_count_unreliable(self):
        self.assertRegex(self.output("intruder"), r"^\d+ unreliable\n\Z")


if __name__ == "__main__":
    support.main()
