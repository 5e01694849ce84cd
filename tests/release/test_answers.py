"""The command still gives the answers that each release gave; comparison.py has the rule.

usage: test_answers.py                          check against every recording
       test_answers.py record COMMAND FOLDER    record a release, with tests/support in PYTHONPATH
"""

import csv
import json
import lzma
import os
import shlex
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import support
from comparison import answer_changes, distinct, row_shape, shape, without_wording
from corrections import CORRECTIONS, corrected
from questions import questions

RECORDING = "answers.jsonl.xz"
RELEASES = sorted(Path(__file__).resolve().parent.glob("[0-9]*"))


def ask(command, question):
    arguments = question["arguments"]
    done = subprocess.run([command, *arguments], input=question.get("stdin", ""),
                          capture_output=True, encoding="utf-8", timeout=120)
    answer = {"status": done.returncode, "explains": bool(done.stderr)}
    lines = done.stdout.splitlines()
    depends_on_host = "needs" in question
    if "-x" in arguments:
        rows = list(csv.reader(lines, delimiter=arguments[arguments.index("-x") + 1]))
        answer["rows"] = list(map(row_shape, rows)) if depends_on_host else rows
    else:
        objects = list(map(json.loads, lines))
        answer["lines"] = shape(objects) if depends_on_host else without_wording(objects)
    return answer


def lacking(needs):
    """What the host lacks for a question, or None."""
    if needs == "nothing":
        return None
    check = "software-events" if needs == "perf" else needs
    for line in support.json_lines(support.p4pmu("doctor", "--json").stdout):
        if line["check"] == check and line["status"] != "ok":
            return line["detail"]
    return None


def record(command, folder):
    support.COMMAND = command
    cases = []
    for question in distinct(questions(lambda question: ask(command, question))):
        if "needs" in question and (what := lacking(question["needs"])):
            sys.exit(f"missing prerequisite: {what}")
        cases.append({"question": question, "answer": ask(command, question)})
    text = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    os.makedirs(folder, exist_ok=True)
    Path(folder, RECORDING).write_bytes(lzma.compress(text.encode()))
    print(f"recorded {len(cases)} answers")


class Answers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cases = [(folder.name, json.loads(line)) for folder in RELEASES
                     for line in lzma.decompress((folder / RECORDING).read_bytes()).splitlines()]

    def check(self, needs):
        cases = [pair for pair in self.cases if pair[1]["question"].get("needs") == needs]
        self.assertTrue(cases, "nothing is recorded")
        if needs and (what := lacking(needs)):
            support.missing(what)
        failures = []
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda pair: ask(support.COMMAND, pair[1]["question"]), cases)
            for (release, case), now in zip(cases, answers):
                arguments = case["question"]["arguments"]
                pinned = corrected(release, case)
                if changes := list(answer_changes(arguments[0], pinned, now)):
                    failures.append("\n  ".join(
                        [f"{release}: p4pmu {shlex.join(arguments)}", *changes[:5]]))
        if failures:
            self.fail("\n".join([f"{len(failures)} answers changed", *failures[:20]]))

    def test_answers_that_are_the_same_on_every_host(self):
        self.check(None)

    def test_each_correction_is_needed(self):
        for correction in CORRECTIONS:
            others = [other for other in CORRECTIONS if other != correction]
            release, case = next(pair for pair in self.cases
                                 if corrected(*pair) != corrected(*pair, others))
            changes = answer_changes("encode", corrected(release, case, others),
                                     ask(support.COMMAND, case["question"]))
            self.assertTrue(list(changes), correction)

    def test_the_form_of_the_doctors_findings(self):
        self.check("nothing")

    def test_the_form_of_counts_and_samples_from_linux(self):
        self.check("perf")

    def test_the_form_of_samples_with_values(self):
        self.check("whole-cpus")


if __name__ == "__main__":
    if sys.argv[1:2] != ["record"]:
        support.main()
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    record(*sys.argv[2:])
