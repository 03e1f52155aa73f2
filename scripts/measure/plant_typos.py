"""Measures recall: plants typos in flags that a plain text search finds, and looks for findings.

    plant_typos.py --flaglint target/release/flaglint CHECKOUT... > planted.tsv

Each checkout is copied, and all its typos are planted in the copy at once. A typo is `found` if an
error or warning at its line names the misspelt flag. The search also hits compiler definitions,
comments and the commands of other projects. Such a typo is `elsewhere`, and is not counted, only if
planted_elsewhere.tsv lists its place. All others are `missed`, so what flaglint sees of a project
has no bearing on the total.
"""

import argparse
import csv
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

ELSEWHERE = Path(__file__).with_name("planted_elsewhere.tsv")
HOSTS = re.compile(
    r"\.(ya?ml|sh|bash|bat|cmd|ps1|md|rst|mk)$|bazelrc$|Dockerfile|Jenkinsfile|\.jenkins"
    r"|Makefile$|justfile$|pyproject\.toml$"
)
DEFINITION = re.compile(r"(?<![\w-])-D ?([A-Za-z]\w{5,})(?::\w+)?=")
LONG_FLAG = re.compile(r"(?<![\w-])--([a-z]\w{5,})(?![\w-])")
TAKES_LONG_FLAGS = re.compile(r"\bbazel(isk)? |\bbuild\.py\b")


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
    with ELSEWHERE.open(encoding="utf-8") as rows:
        elsewhere = {
            (row["checkout"], row["place"]) for row in csv.DictReader(rows, delimiter="\t")
        }
    tally: Counter[str] = Counter()
    for checkout in arguments.checkouts:
        sites = find_sites(checkout)
        chance = random.Random(arguments.seed)
        chosen = chance.sample(sites, min(arguments.count, len(sites)))
        typos = {site: misspell(site.name, chance) for site in chosen}
        findings = check_with(typos, checkout, arguments.flaglint.resolve())
        for site, typo in typos.items():
            place = f"{site.path}:{site.line}"
            if (checkout.name, place) in elsewhere:
                verdict = "elsewhere"
            else:
                verdict = "found" if any(reports(it, site, typo) for it in findings) else "missed"
            tally[verdict] += 1
            print(checkout.name, place, site.name, typo, verdict, sep="\t", flush=True)
    counted = tally["found"] + tally["missed"]
    print(f"found {tally['found']} of {counted}; {tally['elsewhere']} elsewhere", file=sys.stderr)


def find_sites(tree: Path) -> list[Site]:
    """Every -D name; and where a file names Bazel or build.py, the long flags that may be theirs."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=tree, text=True).split("\0")
    sites = []
    for path in filter(HOSTS.search, tracked):
        if (tree / path).is_symlink() or not (tree / path).is_file():
            continue
        text = (tree / path).read_bytes().decode("latin-1")
        is_rc = path.endswith("bazelrc")
        has_long_flags = is_rc or TAKES_LONG_FLAGS.search(text)
        offset = 0
        for number, line in enumerate(text.split("\n"), 1):
            hits = [] if is_rc else list(DEFINITION.finditer(line))
            if has_long_flags:
                # Few other programs write their flags with underscores.
                is_command = is_rc or TAKES_LONG_FLAGS.search(line)
                hits += [hit for hit in LONG_FLAG.finditer(line) if is_command or "_" in hit[1]]
            if not line.lstrip().startswith("#"):
                sites += [Site(path, number, offset + hit.start(1), hit[1]) for hit in hits]
            offset += len(line) + 1
    return sites


def misspell(name: str, chance: random.Random) -> str:
    """Swaps two neighbouring letters."""
    pairs = [at for at in range(len(name) - 1) if name[at : at + 2].isalpha()]
    at = chance.choice([at for at in pairs if name[at] != name[at + 1]] or [0])
    return name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def check_with(typos: dict[Site, str], checkout: Path, flaglint: Path) -> list[dict[str, Any]]:
    """The findings in a copy of the checkout that has the typos."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(shutil.copytree(checkout, Path(folder) / checkout.name, symlinks=True))
        for site, typo in typos.items():
            with (tree / site.path).open("r+b") as file:
                file.seek(site.offset)
                file.write(typo.encode("latin-1"))
        command = [str(flaglint), "check", "--format", "json"]
        done = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False)
    findings: list[dict[str, Any]] = json.loads(done.stdout)["diagnostics"]
    return findings


def reports(finding: dict[str, Any], site: Site, typo: str) -> bool:
    return (
        finding["severity"] != "note"
        and typo in finding["message"]
        and finding["path"] == site.path
        and finding["line"] <= site.line <= finding["end_line"]
    )


if __name__ == "__main__":
    main()
