#!/usr/bin/env python3
"""Compares flaglint with a real CMake on random projects.

Where flaglint claims a value, a failure or a flag without effect, CMake must agree. For a project
that reads nothing unknown, flaglint must also know every value and every failure.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cmake_samples import Generator, Sample

REFUSAL = re.compile(r"refusal_\d+_")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cmake", default="cmake", help="the real CMake, 3.25 or later")
    parser.add_argument("--flaglint", default="target/debug/flaglint", type=Path)
    parser.add_argument("--count", default=2000, type=int, help="how many projects to compare")
    parser.add_argument("--seed", default=0, type=int, help="the seed of the first project")
    parser.add_argument("--keep", type=Path, help="a folder for the projects that disagree")
    arguments = parser.parse_args()

    tally: Counter[str] = Counter()
    seed = arguments.seed
    while tally["projects"] < arguments.count:
        sample = Generator(seed).sample()
        with tempfile.TemporaryDirectory() as folder:
            write(sample, Path(folder))
            flaglint = arguments.flaglint.resolve()
            faults = list(compare(sample, Path(folder), arguments.cmake, flaglint, tally))
        for fault in faults:
            print(f"seed {seed}: {fault}", flush=True)
        if faults and arguments.keep:
            write(sample, arguments.keep / str(seed))
        tally["disagreements"] += len(faults)
        seed += 1
    print(", ".join(f"{count} {name}" for name, count in tally.items()))
    return 1 if tally["disagreements"] else 0


def write(sample: Sample, folder: Path) -> None:
    command = " ".join([*(f"{name}={value}" for name, value in sample.environment.items()), ""])
    extras = {"flaglint.toml": "", "flags.txt": command + " ".join(sample.flags) + "\n"}
    for path, text in (sample.files | extras).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def compare(
    sample: Sample, folder: Path, cmake: str, flaglint: Path, tally: Counter[str]
) -> Iterator[str]:
    words = ["-S", ".", "-B", "build", *sample.flags]
    environment = os.environ | sample.environment
    real = subprocess.run(
        [cmake, *words], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    refusals = set(REFUSAL.findall(real.stderr))
    if any("(message)" not in line for line in re.findall("CMake Error.*", real.stderr)):
        tally["skipped as wrong CMake code"] += 1
        return
    tally["projects"] += 1

    findings = ask(flaglint, "check", words, folder)["diagnostics"]
    claimed = set(REFUSAL.findall(json.dumps(findings)))
    tally["failures confirmed"] += bool(claimed and refusals)
    if claimed and not refusals:
        yield f"CMake succeeds, and flaglint claims {sorted(claimed)}"
    if not sample.environment and (claimed - refusals or bool(claimed) != bool(refusals)):
        yield f"CMake fails with {sorted(refusals)}, and flaglint claims {sorted(claimed)}"
    if refusals:
        return

    actual = {name: (folder / "build" / f"{name}.value").read_text() for name in sample.observed}
    options = ask(flaglint, "explain", words, folder)["options"]
    for name in (name for name in sample.observed if name in options):
        value = options[name].get("value") or ""
        if options[name]["known"]:
            tally["values compared"] += 1
            if value != actual[name]:
                yield f"{name} is {actual[name]!r}, and flaglint says {value!r}"
        elif not sample.environment:
            yield f"{name} is {actual[name]!r}, and flaglint does not know it"
    yield from compare_overrides(sample, findings, actual, tally)


def compare_overrides(
    sample: Sample, findings: list[Any], actual: dict[str, str], tally: Counter[str]
) -> Iterator[str]:
    """A flag that the project is said to replace must not hold its value in the end."""
    given = dict(re.findall(r"^-D(\w+)(?::\w+)?=(.*)$", "\n".join(sample.flags), re.MULTILINE))
    for finding in (finding for finding in findings if finding["rule"] == "ineffective-option"):
        name = finding["flag"].removeprefix("-D")
        if finding["flag"].startswith("-D") and "never" not in finding["message"]:
            tally["overrides compared"] += 1
            if name in actual and actual[name] == given.get(name):
                yield f"{name} keeps its value, and flaglint says: {finding['message']}"


def ask(flaglint: Path, subcommand: str, words: list[str], folder: Path) -> Any:
    command = [str(flaglint), subcommand, "--format", "json", "--", "cmake", *words]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)


if __name__ == "__main__":
    sys.exit(main())
