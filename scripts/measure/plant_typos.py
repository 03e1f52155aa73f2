"""Measures recall: plants a typo in flags that a plain text search finds, one at a time.

    plant_typos.py --flaglint target/release/flaglint CHECKOUT... > planted.tsv

Each checkout is copied first, so it is never changed. A row is `found` if flaglint reports the
misspelt name. Otherwise it is `missed` if the flag stands within a command that flaglint checks
against a project of the tree, and `elsewhere` if not. The search also hits compiler definitions,
comments and other projects' commands, so the `elsewhere` rows have to be read: some may be
commands that flaglint overlooked.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOSTS = re.compile(
    r"\.(ya?ml|sh|bash|bat|cmd|ps1|md|rst)$|bazelrc$|Dockerfile|Jenkinsfile|\.jenkins|Makefile$"
)
DEFINITION = re.compile(r"(?<![\w-])-D ?([A-Za-z]\w{5,})(?::\w+)?=")
LONG_FLAG = re.compile(r"(?<![\w-])--([a-z]\w{5,})(?![\w-])")
TAKES_LONG_FLAGS = re.compile(r"\bbazel(isk)? |build\.py ")


@dataclass(frozen=True)
class Site:
    path: str
    line: int
    offset: int
    name: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--flaglint", required=True, type=Path)
    parser.add_argument("--count", type=int, default=20, help="flags in each checkout")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for checkout in arguments.checkouts:
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(shutil.copytree(checkout, Path(folder) / checkout.name, symlinks=True))
            sites = find_sites(tree)
            chance = random.Random(arguments.seed)
            for site in chance.sample(sites, min(arguments.count, len(sites))):
                verdict = try_site(arguments.flaglint.resolve(), tree, site, chance)
                tally[verdict] += 1
                print(checkout.name, f"{site.path}:{site.line}", site.name, verdict, sep="\t")
    print(dict(tally), file=sys.stderr)


def find_sites(tree: Path) -> list[Site]:
    """Every -D name, and the long flags of rc files and of lines that continue a build command."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=tree, text=True).split("\0")
    sites = []
    for path in filter(HOSTS.search, tracked):
        if (tree / path).is_symlink() or not (tree / path).is_file():
            continue
        offset, in_command = 0, False
        for number, line in enumerate((tree / path).read_bytes().decode("latin-1").split("\n"), 1):
            in_command = in_command or bool(TAKES_LONG_FLAGS.search(line))
            is_rc = path.endswith("bazelrc")
            patterns = [LONG_FLAG] if in_command or is_rc else [DEFINITION]
            if not line.lstrip().startswith("#"):
                hits = (hit for pattern in patterns for hit in pattern.finditer(line))
                sites += [Site(path, number, offset + hit.start(1), hit[1]) for hit in hits]
            in_command = in_command and line.rstrip().endswith(("\\", "`", "^"))
            offset += len(line) + 1
    return sites


def misspell(name: str, chance: random.Random) -> str:
    """Swaps two neighbouring letters."""
    pairs = [at for at in range(len(name) - 1) if name[at : at + 2].isalpha()]
    at = chance.choice([at for at in pairs if name[at] != name[at + 1]] or [0])
    return name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def try_site(flaglint: Path, tree: Path, site: Site, chance: random.Random) -> str:
    file, typo = tree / site.path, misspell(site.name, chance)
    original = file.read_bytes()
    file.write_bytes(original[: site.offset] + typo.encode() + original[site.offset + len(typo) :])
    findings = report(flaglint, tree, "check")["diagnostics"]
    file.write_bytes(original)
    if any(typo in finding["message"] and finding["severity"] != "note" for finding in findings):
        return "found"
    commands = report(flaglint, tree, "list")["commands"]
    is_checked = any(
        command["path"] == site.path
        and command["line"] <= site.line <= command["end_line"]
        and command["coverage"] != "skipped"
        for command in commands
    )
    return "missed" if is_checked else "elsewhere"


def report(flaglint: Path, tree: Path, subcommand: str) -> dict[str, Any]:
    command = [str(flaglint), subcommand, "--format", "json"]
    done = subprocess.run(command, cwd=tree, capture_output=True, check=False)
    document: dict[str, Any] = json.loads(done.stdout)
    return document


if __name__ == "__main__":
    main()
