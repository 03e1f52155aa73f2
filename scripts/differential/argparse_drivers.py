#!/usr/bin/env python3
"""Compares flaglint with the Python that runs this script, on random build drivers.

Where flaglint claims a value, a failure or a word of the forwarded CMake command, Python must
agree. For a driver that reads nothing unknown, flaglint must also know every one of them.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from argparse_samples import Generator
from comparison import Trial, argument_parser, compare_all

REFUSAL = re.compile(r"refusal_\d+_")

# Runs the driver with a CMake that only notes its words, and prints what came of it.
RECORDER = """
import json, runpy, subprocess, sys
commands = []
subprocess.run = subprocess.check_call = lambda words, **_: commands.append(words)
sys.argv[0] = "build.py"
args = runpy.run_path("build.py", run_name="__main__")["final"]
plain = lambda value: getattr(value, "value", None) or str(value)
print(json.dumps({"options": vars(args), "cmake": commands[0]}, default=plain))
"""


def main() -> int:
    arguments = argument_parser(__doc__).parse_args()
    return compare_all(arguments, lambda seed: Generator(seed).sample(), compare)


def compare(trial: Trial) -> Iterator[str]:
    sample, tally = trial.sample, trial.tally
    real = subprocess.run(
        [sys.executable, "-S", "-B", "-c", RECORDER, *sample.flags],
        cwd=trial.folder,
        env=os.environ | sample.environment,
        capture_output=True,
        text=True,
        check=False,
    )
    complaint = real.stderr.strip().rpartition("\n")[2]
    refusals = set(REFUSAL.findall(complaint))
    if real.returncode and not refusals and "usage:" not in real.stderr:
        tally["skipped as wrong Python code"] += 1
        return
    tally["projects"] += 1

    command = ["python3", "build.py", *sample.flags]
    findings = trial.ask("check", command)["diagnostics"]
    errors = [finding for finding in findings if finding["severity"] == "error"]
    tally["failures confirmed"] += bool(errors and real.returncode)
    if errors and not real.returncode:
        yield f"Python succeeds, and flaglint claims: {errors[0]['message']}"
    claimed = set(REFUSAL.findall(json.dumps(errors)))
    if real.returncode and not sample.environment and (not errors or claimed != refusals):
        yield f"Python fails with {complaint!r}, and flaglint claims {sorted(claimed)}"
    if real.returncode or errors:
        return

    actual = json.loads(real.stdout.splitlines()[-1])
    report = trial.ask("explain", command)
    values = {name: as_explained(actual["options"][name]) for name in sample.observed}
    yield from compare_values(trial, values, report["options"])
    pairs = (word[2:].split("=", 1) for word in actual["cmake"] if word.startswith("-D"))
    # CMake drops trailing blanks, and then the single quotes around a value.
    definitions = {name: re.sub("^'(.*)'$", r"\1", value.rstrip(" ")) for name, value in pairs}
    forwarded = (report.get("forwarded") or {}).get("options", {})
    yield from compare_values(trial, definitions, forwarded)
    for name, option in forwarded.items():
        if name.startswith("D_") and name not in definitions and option["known"]:
            yield f"{name} is not passed to CMake, and flaglint says that it is"


def compare_values(trial: Trial, actual: dict[str, Any], options: dict[str, Any]) -> Iterator[str]:
    for name, value in actual.items():
        if name in options and options[name]["known"]:
            trial.tally["values compared"] += 1
            if options[name].get("value") != value:
                yield f"{name} is {value!r}, and flaglint says {options[name].get('value')!r}"
        elif not trial.sample.environment:
            yield f"{name} is {value!r}, and flaglint does not know it"


def as_explained(value: object) -> object:
    """`explain` gives numbers as text, and flattens lists."""
    if isinstance(value, list):
        nested = (item if isinstance(item, list) else [item] for item in value)
        return [str(item) for items in nested for item in items]
    return value if value is None or isinstance(value, bool) else str(value)


if __name__ == "__main__":
    sys.exit(main())
