"""The wrong results in the recordings. Only these keys of these lines are no longer pinned."""

import re

# The release, the PMUs and the inputs of `encode`, the keys, and what was wrong.
CORRECTIONS = [
    ("1.0.0", "netburst.*", "cycles:e", "warnings",
     "no warning said that perf reads :e as exclusive"),
    ("1.0.0", "generic", "(cycles|r3c):(uk|h)", "event exclude_hv warnings",
     "the hypervisor's bit was dropped"),
    ("1.0.0", ".*", ".*:(TAG1|offcore_rsp=0x10001)|LLC_MISSES", "suggestion",
     "the suggestion was another name, not a misspelling"),
]


def corrected(release, case, corrections=CORRECTIONS):
    """The recorded answer, less its wrong results."""
    question, answer = case["question"], case["answer"]
    arguments = question["arguments"]
    if arguments[0] != "encode" or "stdin" not in question:
        return answer
    pmu = arguments[arguments.index("--pmu") + 1]
    inputs = question["stdin"].splitlines()
    lines = []
    # Lines match inputs up to the first list. After it, only a failure names its input.
    for line, text in zip(answer["lines"], inputs + [""] * len(answer["lines"])):
        wrong = {key for version, pmus, texts, keys, _ in corrections
                 if version == release and re.fullmatch(pmus, pmu)
                 and re.fullmatch(texts, line.get("input", text)) for key in keys.split()}
        lines.append({key: value for key, value in line.items() if key not in wrong})
    return {**answer, "lines": lines}
