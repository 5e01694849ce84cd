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


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for tool in ("meson", "git", "pkg-config"):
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
        output("meson", "setup", folder / "build", folder / "libp4pmu-1.0.0", "-Dtests=disabled",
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
        examples = sorted(self.folder.glob("libp4pmu-1.0.0/examples/*.c"))
        self.assertGreaterEqual(len(examples), 6)
        for example in examples:
            for flags in ([], ["-static"]):
                program = self.build("example", [example], *flags)
                self.assertEqual("libp4pmu.so.1" in output("readelf", "-d", program), not flags)
                done = subprocess.run([program], capture_output=True, text=True)
                if done.returncode == 77:
                    support.missing(f"permission to run {example.name}: {done.stderr}")
                self.assertEqual(done.returncode, 0, done)

    def test_the_command_needs_only_the_public_api(self):
        cli = self.folder / "libp4pmu-1.0.0/tools/cli"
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

    def test_as_a_subproject_from_git(self):
        user = self.folder / "user"
        (user / "subprojects").mkdir(parents=True)
        (user / "subprojects/libp4pmu.wrap").write_text(
            f"[wrap-git]\nurl = file://{self.repository}\nrevision = HEAD\n"
            "[provide]\ndependency_names = p4pmu\n")
        (user / "meson.build").write_text(
            "project('user', 'c')\n"
            "executable('plan', 'plan.c', dependencies: dependency('p4pmu'))\n")
        shutil.copy(SOURCE / "examples/plan.c", user)
        output("meson", "setup", user / "build", user, "--wrap-mode=forcefallback",
               "--buildtype=plain")
        output("ninja", "-C", user / "build")
        self.assertIn("CRU_ESCR0", output(user / "build/plan"))


if __name__ == "__main__":
    support.main()
