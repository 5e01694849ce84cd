"""The tree keeps the shape that docs/architecture.md describes."""

import re
import unittest
from collections import Counter
from pathlib import PurePath

import support
from support import SOURCE

FAMILIES = "(netburst|intel|power8)"
FREESTANDING = r"<(stdarg|stdbool|stddef|stdint|string)\.h>"
PURE_API = rf"<p4pmu/(?!{FAMILIES}|(counters|host|sampler|sim|p4pmu)\.h)\w+\.h>"
CORE = f'{FREESTANDING}|{PURE_API}|"core/.*'
LINUX = '<.*|"(core|backend/linux)/.*'
# What the files below a path may include besides their own folder's, or their own family's. The
# first match decides.
LAYERS = [
    ("include/", r"<(stddef|stdint|p4pmu/\w+)\.h>"),
    ("lib/core/base/", f'{FREESTANDING}|<p4pmu/(api|error).h>'),
    ("lib/core/", CORE),
    ("lib/pmu/models.", f'{CORE}|<p4pmu/.*|"pmu/.*'),
    ("lib/pmu/", rf'{CORE}|<p4pmu/{FAMILIES}.h>|"pmu/(?!models)\w+\.h"'),
    # Nothing of the encoder's, so that each checks the other.
    ("lib/sim/", rf'{FREESTANDING}|<p4pmu/\w*sim.h>|"core/base/.*|"sim/\w+\.h"'),
    ("lib/backend/linux/", LINUX),
    ("lib/backend/quirks/", f'{LINUX}|"pmu/.*|"backend/perf/perf.h"'),
    ("lib/backend/", rf'{LINUX}|"backend/(\w+/)?\w+\.h"|"pmu/models.h"'),
    ("tools/", '<.*|"(?!(core|pmu|sim|backend)/).*'),
    ("examples/", "<.*"),
]


def sources(*folders):
    """Each C file's text, by its path from the top."""
    return {str(path.relative_to(SOURCE)): path.read_text()
            for folder in folders for path in sorted((SOURCE / folder).rglob("*.[ch]"))}


def forbidden_includes(path, text):
    allowed = next(rule for prefix, rule in LAYERS if path.startswith(prefix))
    own_folder = str(PurePath(path).parent).removeprefix("lib/")
    allowed += rf'|"({own_folder}/)?\w+\.\w+"'
    if family := re.match(r"lib/(pmu/\w+/)", path):
        allowed += f'|"{family[1]}.*'
    return [name for name in re.findall(r"^\s*#\s*include\s*(\S+)", text, re.M)
            if ".." in name or not re.fullmatch(allowed, name)]


def command_words(text):
    """The subcommands and flags that the strings of a C file name."""
    strings = re.findall(r'"(?:\\.|[^"\\\n])*"', re.sub(r'"\s+"', "", text))
    return re.findall(r"p4pmu (?:list|encode|decode|plan|stat|record|doctor|selftest)\b"
                      r"|[ (]--[a-z]+"
                      r"|(?<=[ (])(?<!ulimit )(?<!mount )(?<!-SP, )-[A-Za-z]\b", " ".join(strings))


class Layers(unittest.TestCase):
    def test_includes_run_one_way(self):
        files = sources("include", "lib", "tools", "examples")
        self.assertGreater(len(files), 150)
        self.assertEqual({path: wrong for path, text in files.items()
                          if (wrong := forbidden_includes(path, text))}, {})

    def test_an_include_against_the_layers_is_seen(self):
        for path, name in [("lib/core/plan/a.c", '"pmu/netburst/netburst.h"'),
                           ("lib/core/plan/a.c", '"pmu/models.h"'),
                           ("lib/core/event/a.c", "<p4pmu/netburst.h>"),
                           ("lib/core/event/a.c", "<stdio.h>"),
                           ("lib/core/base/a.c", '"core/family.h"'),
                           ("lib/core/driver/a.c", '"core/../backend/counters.h"'),
                           ("lib/pmu/power8/a.c", '"pmu/evtsel/evtsel.h"'),
                           ("lib/pmu/power8/a.c", '"pmu/models.h"'),
                           ("lib/pmu/evtsel/amd/a.c", '"pmu/netburst/netburst.h"'),
                           ("lib/pmu/models.c", '"backend/linux/os.h"'),
                           ("lib/pmu/power8/a.c", '"backend/linux/os.h"'),
                           ("lib/pmu/power8/a.c", '"sim/sim.h"'),
                           ("lib/sim/power8/a.c", '"pmu/power8/power8.h"'),
                           ("lib/sim/power8/a.c", '"core/family.h"'),
                           ("lib/backend/linux/a.c", '"backend/perf/perf.h"'),
                           ("lib/backend/perf/a.c", '"backend/perf/count/count.h"'),
                           ("lib/backend/perf/count/a.c", '"backend/perf/sample/sampler.h"'),
                           ("lib/backend/msr/a.c", '"pmu/netburst/netburst.h"'),
                           ("tools/cli/a.c", '"core/family.h"')]:
            with self.subTest(path):
                self.assertEqual(forbidden_includes(path, f"#include {name}\n"), [name])

    def test_no_folder_of_the_library_is_a_heap(self):
        folders = Counter(PurePath(path).parent for path in sources("lib"))
        self.assertLessEqual(max(folders.values()), 20, folders.most_common(1))

    def test_netburst_stays_in_its_own_files(self):
        others = [path for path, text in sources("lib").items()
                  if "netburst" not in path and "netburst" in text.lower()]
        # These list every family.
        self.assertLessEqual(set(others), {"lib/pmu/models.c", "lib/pmu/families.h",
                                           "lib/pmu/facts.h", "lib/pmu/detached.c",
                                           "lib/backend/quirks/quirks.c",
                                           "lib/backend/quirks/quirks.h"})

    def test_the_core_names_no_family(self):
        self.assertEqual([path for path, text in sources("lib/core").items() if re.search(
            r"(?i)netburst|pentium|escr\b|cccr|pebs|power8|mmcr|intel\b|offcore", text)], [])

    def test_the_library_does_not_speak_of_the_command(self):
        self.assertEqual(command_words('f("see `p4pmu " "list`, (-a) or --ht; ulimit -n");'),
                         ["p4pmu list", "-a", " --ht"])
        self.assertEqual({path: words for path, text in sources("lib").items()
                          if (words := command_words(text))}, {})

    def test_the_tests_mirror_the_library(self):
        for test in (SOURCE / "tests").rglob("test_*"):
            folder = test.parent.relative_to(SOURCE / "tests")
            # A family's tests may be sorted by the part of the core that they go through.
            if folder.match("pmu/*/*") and (SOURCE / "lib/core" / folder.name).is_dir():
                folder = folder.parent
            if folder.parts[0] in ("core", "pmu", "sim", "backend"):
                self.assertTrue((SOURCE / "lib" / folder).is_dir(), test)


if __name__ == "__main__":
    support.main()
