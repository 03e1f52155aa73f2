"""What the comparisons of flaglint with a real tool on generated projects share."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sample:
    files: dict[str, str]
    flags: list[str]
    # Empty unless the project reads the environment, which flaglint cannot know.
    environment: dict[str, str]
    # The names whose final values are compared.
    observed: list[str]


@dataclass(frozen=True)
class Trial:
    """A sample in its folder. One that is fit to be compared counts itself among the projects."""

    sample: Sample
    folder: Path
    flaglint: Path
    tally: Counter[str]

    def ask(self, subcommand: str, command: list[str]) -> dict[str, Any]:
        words = [str(self.flaglint), subcommand, "--format", "json", "--", *command]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, check=False)
        report: dict[str, Any] = json.loads(done.stdout)
        return report


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--flaglint", default="target/debug/flaglint", type=Path)
    parser.add_argument("--count", default=2000, type=int, help="how many projects to compare")
    parser.add_argument("--seed", default=0, type=int, help="the seed of the first project")
    parser.add_argument("--keep", type=Path, help="a folder for the projects that disagree")
    return parser


def compare_all(
    arguments: argparse.Namespace,
    generate: Callable[[int], Sample],
    compare: Callable[[Trial], Iterator[str]],
) -> int:
    """Prints each disagreement and the tally, and gives the exit status."""
    tally: Counter[str] = Counter()
    seed = arguments.seed
    while tally["projects"] < arguments.count:
        sample = generate(seed)
        with tempfile.TemporaryDirectory() as folder:
            write(sample, Path(folder))
            faults = list(compare(Trial(sample, Path(folder), arguments.flaglint.resolve(), tally)))
        for fault in faults:
            print(f"seed {seed}: {fault}", flush=True)
        if faults and arguments.keep:
            write(sample, arguments.keep / str(seed))
        tally["disagreements"] += len(faults)
        seed += 1
    print(", ".join(f"{count} {name}" for name, count in tally.items()))
    return 1 if tally["disagreements"] else 0


def write(sample: Sample, folder: Path) -> None:
    command = [*(f"{name}={value}" for name, value in sample.environment.items()), *sample.flags]
    extras = {"flaglint.toml": "", "flags.txt": " ".join(command) + "\n"}
    for path, text in (sample.files | extras).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
