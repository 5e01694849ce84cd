"""perf finds the kernel's symbols in our perf.data as it does in its own."""

import re

import support
from boot import Boot

TRACING = "/sys/kernel/tracing"
# A probe gives samples at a known place: here one in a module, and one in the kernel proper.
PROBES = (f"mount -t tracefs none {TRACING} && printf '%s\\n' 'p:probe/module msr:msr_open' "
          f"'p:probe/kernel chrdev_open' >{TRACING}/kprobe_events")
RECORD = ("record -o data -c 1 -e probe:module,probe:kernel -- msr 300 >/dev/null && "
          "perf report -i data --stdio --sort dso,sym")


class KernelSymbols(Boot):
    steps = {
        "probes": PROBES,
        "perf": f"perf {RECORD}",
        "ours": f"p4pmu {RECORD}",
        "hide": "grep -v ' _text$' /proc/kallsyms >symbols && mount --bind symbols /proc/kallsyms",
        "ours without _text": f"p4pmu {RECORD}",
    }

    def places(self, step):
        self.need_perf()
        return re.findall(r"% +(\S+) +\[k\] (\S+)", self.output(step))

    def test_samples_in_a_module_and_in_the_kernel(self):
        self.assertEqual([name for _, name in self.places("perf")], ["msr_open", "chrdev_open"])
        self.assertEqual(self.places("ours"), self.places("perf"))

    def test_a_kernel_that_does_not_list_its_start_as_text(self):
        self.output("hide")
        self.assertEqual(self.places("ours without _text"), self.places("perf"))


if __name__ == "__main__":
    support.main()
