#!/usr/bin/env python3
"""Compares flaglint with a real CMake on random projects.

Where flaglint claims a value, a failure or a flag without effect, CMake must agree. For a project
that reads nothing unknown, flaglint must also know every value and every failure.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from cmake_samples import Generator
from comparison import Trial, argument_parser, compare_all

REFUSAL = re.compile(r"refusal_\d+_")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cmake", default="cmake", help="the real CMake, 3.25 or later")
    arguments = parser.parse_args()
    return compare_all(
        arguments,
        lambda seed: Generator(seed).sample(),
        lambda trial: compare(trial, arguments.cmake),
    )


def compare(trial: Trial, cmake: str) -> Iterator[str]:
    sample, tally = trial.sample, trial.tally
    words = ["-S", ".", "-B", "build", *sample.flags]
    real = subprocess.run(
        [cmake, *words],
        cwd=trial.folder,
        env=os.environ | sample.environment,
        capture_output=True,
        text=True,
        check=False,
    )
    refusals = set(REFUSAL.findall(real.stderr))
    if any("(message)" not in line for line in re.findall("CMake Error.*", real.stderr)):
        tally["skipped as wrong CMake code"] += 1
        return
    tally["projects"] += 1

    findings = trial.ask("check", ["cmake", *words])["diagnostics"]
    claimed = set(REFUSAL.findall(json.dumps(findings)))
    tally["failures confirmed"] += bool(claimed and refusals)
    if claimed and not refusals:
        yield f"CMake succeeds, and flaglint claims {sorted(claimed)}"
    if not sample.environment and (claimed - refusals or bool(claimed) != bool(refusals)):
        yield f"CMake fails with {sorted(refusals)}, and flaglint claims {sorted(claimed)}"
    if refusals:
        return

    build = trial.folder / "build"
    actual = {name: (build / f"{name}.value").read_text() for name in sample.observed}
    yield from compare_values(trial, trial.ask("explain", ["cmake", *words])["options"], actual)
    yield from compare_overrides(trial, findings, actual)
    yield from compare_names(trial, findings, real.stderr)


def compare_values(trial: Trial, options: dict[str, Any], actual: dict[str, str]) -> Iterator[str]:
    for name in (name for name in actual if name in options):
        value = options[name].get("value") or ""
        if options[name]["known"]:
            trial.tally["values compared"] += 1
            if value != actual[name]:
                yield f"{name} is {actual[name]!r}, and flaglint says {value!r}"
        elif not trial.sample.environment:
            yield f"{name} is {actual[name]!r}, and flaglint does not know it"


def compare_overrides(trial: Trial, findings: list[Any], actual: dict[str, str]) -> Iterator[str]:
    """A flag that the project is said to replace must not hold its value in the end."""
    flags = "\n".join(trial.sample.flags)
    given = dict(re.findall(r"^-D(\w+)(?::\w+)?=(.*)$", flags, re.MULTILINE))
    for finding in (finding for finding in findings if finding["rule"] == "ineffective-option"):
        name = finding["flag"].removeprefix("-D")
        if finding["flag"].startswith("-D") and "never" not in finding["message"]:
            trial.tally["overrides compared"] += 1
            if name in actual and actual[name] == given.get(name):
                yield f"{name} keeps its value, and flaglint says: {finding['message']}"


def compare_names(trial: Trial, findings: list[Any], warnings: str) -> Iterator[str]:
    """A name that is said to be unknown must be among those that CMake calls unused."""
    unused = warnings.partition("Manually-specified variables were not used")[2].split()
    for finding in (finding for finding in findings if finding["rule"] == "unknown-option"):
        trial.tally["unknown names compared"] += 1
        if finding["flag"].removeprefix("-D") not in unused:
            yield f"CMake reads {finding['flag']}, and flaglint says: {finding['message']}"


if __name__ == "__main__":
    sys.exit(main())
