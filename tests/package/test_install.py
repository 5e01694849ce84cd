"""A release archive, installed to a prefix or taken as a subproject, works outside the tree."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import support
from support import SOURCE, json_lines, output

EVENTS = "cycles,instructions,branches,branch-misses,cache-references,cache-misses"
COUNT_ON_EACH_MODEL = r"""
#include <stdio.h>
#include <p4pmu/p4pmu.h>

int main(void)
{
    struct p4pmu_machine machine = { .size = sizeof machine };
    struct p4pmu_counters_options mock = {
        .size = sizeof mock, .backend = P4PMU_BACKEND_MOCK, .machine = &machine };

    for (size_t i = 0; (machine.pmu = p4pmu_pmu_at(i)); i++) {
        struct p4pmu_counters *counters = NULL;
        int status = p4pmu_counters_open(&counters, "instructions", &mock, NULL);

        printf("%s %d\n", p4pmu_pmu_name(machine.pmu),
               status ? status : p4pmu_counters_start(counters, NULL));
        p4pmu_counters_close(counters, NULL);
    }
}
"""
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(user C CXX)
find_package(p4pmu 99 QUIET)
if(p4pmu_FOUND)
  message(FATAL_ERROR "an older release was taken for a newer one")
endif()
find_package(p4pmu 1.0 REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
set(CMAKE_CXX_STANDARD 11)
add_executable(shared user.cc)
target_link_libraries(shared p4pmu::p4pmu)
add_executable(static user.c)
target_link_libraries(static p4pmu::static)
"""
C_AND_CXX = r"""
#include <stdio.h>
#include <p4pmu/p4pmu.h>

int main(void)
{
    struct p4pmu_error why = P4PMU_INIT(p4pmu_error);

    p4pmu_pmu_find("nosuch", &why);
#if P4PMU_VERSION_NUMBER >= 10000
    printf("%d.%d.%d\n", P4PMU_VERSION_MAJOR, P4PMU_VERSION_MINOR, P4PMU_VERSION_PATCH);
#endif
    return why.code != P4PMU_E_NAME;
}
"""


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for tool in ("meson", "git", "pkg-config", "cmake"):
            shutil.which(tool) or support.missing(tool)
        cls.folder = folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # A repository of the working tree, which need not be committed, or a checkout at all.
        cls.repository = folder / "libp4pmu"
        shutil.copytree(SOURCE, cls.repository, ignore=lambda at, names: [
            name for name in names if name == ".git" or Path(at, name, "meson-private").exists()])
        for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org "
                     "-c commit.gpgsign=false commit -qm release"):
            output("git", *step.split(), cwd=cls.repository)
        output("meson", "setup", folder / "dist", cls.repository, "-Dtests=disabled")
        output("meson", "dist", "-C", folder / "dist", "--no-tests", "--formats", "gztar")
        archive, = folder.glob("dist/meson-dist/*.tar.gz")
        output("tar", "xf", archive, cwd=folder)
        cls.prefix = folder / "prefix"
        output("meson", "setup", folder / "build", folder / "libp4pmu-1.1.0", "-Dtests=disabled",
               "--prefix", cls.prefix, "--libdir", "lib", "--buildtype=plain")
        output("meson", "install", "-C", folder / "build")
        shutil.rmtree(folder / "build")
        os.environ.update(PKG_CONFIG_PATH=str(cls.prefix / "lib/pkgconfig"),
                          LD_LIBRARY_PATH=str(cls.prefix / "lib"))

    def build(self, name, sources, *flags):
        static = ["--static"] if "-static" in flags else []
        output("cc", "-Wall", "-Werror", *sources, *flags, "-o", self.folder / name,
               *output("pkg-config", *static, "--cflags", "--libs", "p4pmu").split(), "-lm")
        return self.folder / name

    def test_the_installed_command_does_the_main_job(self):
        done = output(self.prefix / "bin/p4pmu", "stat", "--pmu", "netburst", "--backend", "mock",
                      "--json", "-o", "/dev/stdout", "-e", EVENTS, cwd=self.folder)
        self.assertEqual([line["state"] for line in json_lines(done)], ["exact"] * 6)

    def test_each_example_builds_shared_and_static(self):
        examples = sorted(self.folder.glob("libp4pmu-1.1.0/examples/*.c"))
        self.assertGreaterEqual(len(examples), 6)
        for example in examples:
            for flags in ([], ["-static"]):
                program = self.build("example", [example], "-pthread", *flags)
                self.assertEqual("libp4pmu.so.1" in output("readelf", "-d", program), not flags)
                done = subprocess.run([program], capture_output=True, text=True)
                if done.returncode == 77:
                    support.missing(f"permission to run {example.name}: {done.stderr}")
                self.assertEqual(done.returncode, 0, done)

    def test_cmake_finds_a_moved_tree_for_c_and_cxx(self):
        user, moved = self.folder / "cmake", self.folder / "moved"
        user.mkdir()
        shutil.copytree(self.prefix, moved, symlinks=True)
        (user / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        for name in ("user.c", "user.cc"):
            (user / name).write_text(C_AND_CXX)
        output("cmake", "-GNinja", "-S", user, "-B", user / "build", f"-DCMAKE_PREFIX_PATH={moved}")
        self.assertNotIn(str(self.prefix), (user / "build/build.ninja").read_text())
        output("ninja", "-C", user / "build")
        for kind in ("shared", "static"):
            program = user / "build" / kind
            self.assertEqual("libp4pmu.so.1" in output("readelf", "-d", program), kind == "shared")
            self.assertEqual(output(program), output("pkg-config", "--modversion", "p4pmu"))

    def test_the_command_needs_only_the_public_api(self):
        cli = self.folder / "libp4pmu-1.1.0/tools/cli"
        command = self.build("command", cli.rglob("*.c"), "-D_GNU_SOURCE", "-I", cli)
        self.assertIn("Fits", output(command, "plan", "--pmu", "netburst", EVENTS))

    def test_the_manual_page_and_completion_know_every_option(self):
        page = (self.prefix / "share/man/man1/p4pmu.1").read_text().replace("\\-", "-")
        completion = self.prefix / "share/bash-completion/completions/p4pmu"

        def complete(line):
            script = (f'. {completion}; COMP_LINE="$1"; COMP_POINT=${{#1}}; '
                      'read -ra COMP_WORDS <<<"$1"; [[ $1 != *" " ]] || COMP_WORDS+=(""); '
                      'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _p4pmu; echo "${COMPREPLY[@]}"')
            return output("bash", "-c", script, "-", f"{self.prefix}/bin/p4pmu {line}").split()

        for command in complete(""):
            if command.startswith("-"):
                continue
            usage = support.p4pmu(command, "-h").stdout
            options = set(re.findall(r"(?<![\w-])--[a-z][\w-]+", usage))
            self.assertLessEqual(options, set(complete(f"{command} --")))
            self.assertLessEqual(options, set(re.findall(r"--[\w-]+", page)), command)
        self.assertEqual(complete("pl"), ["plan"])
        self.assertEqual(complete("plan --target t"), ["thread0", "thread1"])
        self.assertEqual(complete("plan --pmu netburst cycles,TC_misc:"), ["FLUSH"])

    def test_every_licence_that_a_data_file_names_is_installed(self):
        named = {name for data in SOURCE.glob("lib/**/*.events")
                 for name in re.findall(r"LICENSE\.\w+", data.read_text())}
        self.assertEqual({path.name for path in self.prefix.glob("share/doc/libp4pmu/*")},
                         {"LICENSE", *named})

    def test_as_a_subproject_from_git_with_two_families(self):
        user = self.folder / "user"
        (user / "subprojects").mkdir(parents=True)
        (user / "subprojects/libp4pmu.wrap").write_text(
            f"[wrap-git]\nurl = file://{self.repository}\nrevision = HEAD\n"
            "[provide]\ndependency_names = p4pmu\n")
        (user / "meson.build").write_text(
            "project('user', 'c')\n"
            "executable('plan', 'plan.c', dependencies: dependency('p4pmu'))\n"
            "executable('models', 'models.c', dependencies: dependency('p4pmu'))\n")
        shutil.copy(SOURCE / "examples/plan.c", user)
        (user / "models.c").write_text(COUNT_ON_EACH_MODEL)
        output("meson", "setup", user / "build", user, "--wrap-mode=forcefallback",
               "--buildtype=plain", "-Dlibp4pmu:families=netburst,amd")
        output("ninja", "-C", user / "build")
        # Not with the installed library.
        own = "env", "-u", "LD_LIBRARY_PATH"
        self.assertIn("CRU_ESCR0", output(*own, user / "build/plan"))

        every = output(self.build("models", [user / "models.c"])).splitlines()
        self.assertLessEqual({"netburst 0", "zen4 0", "spr 0"}, set(every))
        self.assertEqual(output(*own, user / "build/models").splitlines(),
                         [line for line in every if re.match("netburst|zen|generic", line)])
        # Intel's and Arm's tables alone are larger than this.
        reduced, = user.glob("build/subprojects/libp4pmu/libp4pmu.so.1")
        self.assertLess(reduced.stat().st_size,
                        (self.prefix / "lib/libp4pmu.so.1").stat().st_size - 150 * 1024)


if __name__ == "__main__":
    support.main()
