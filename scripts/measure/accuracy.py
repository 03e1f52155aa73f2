"""Measures recall on real fixes, and lists all findings for judging precision.

    accuracy.py recall   --flaglint BINARY --clones FOLDER [--sample unseen]
    accuracy.py findings --flaglint BINARY --clones FOLDER [--sample unseen]

FOLDER holds git clones named OWNER+NAME, or OWNER+NAME/repo. The samples are in fixes.jsonl and
repositories.tsv. A fix counts as found if an error or warning about its flag stands on its line
before it, and the file has fewer such findings after it.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["recall", "findings"])
    parser.add_argument("--flaglint", required=True, type=Path)
    parser.add_argument("--clones", required=True, type=Path)
    parser.add_argument("--sample", default="unseen")
    arguments = parser.parse_args()
    measure = recall if arguments.mode == "recall" else list_findings
    measure(arguments.flaglint.resolve(), arguments.clones, arguments.sample)


def recall(flaglint: Path, clones: Path, sample: str) -> None:
    lines = (HERE / "fixes.jsonl").read_text(encoding="utf-8").splitlines()
    fixes = [fix for fix in map(json.loads, lines) if fix["sample"] == sample]
    found = 0
    for fix in fixes:
        is_found = finds(flaglint, clones, fix)
        found += is_found
        place = f"{fix['path']}:{fix['line']}"
        print("found" if is_found else "missed", fix["repo"], place, fix["flag"], flush=True)
    print(f"{found} of {len(fixes)} found")


def finds(flaglint: Path, clones: Path, fix: Json) -> bool:
    def is_about_flag(finding: Json) -> bool:
        return (
            finding["rule"] in fix["rules"]
            and fix["flag"] in f"{finding.get('flag')} {finding['message']}"
            and any(path == fix["path"] for path, _ in places(finding))
        )

    def finds_in(tree: Path, path: str) -> bool:
        before = [it for it in check(flaglint, tree, fix["before"], path) if is_about_flag(it)]
        if not any((fix["path"], fix["line"]) in places(finding) for finding in before):
            return False
        return sum(map(is_about_flag, check(flaglint, tree, fix["after"], path))) < len(before)

    # The file alone is quicker, but a script may be wrong only for its callers.
    with work_tree(clones, fix["repo"]) as tree:
        return finds_in(tree, fix["path"]) or finds_in(tree, ".")


def places(finding: Json) -> list[tuple[str, int]]:
    return [(it["path"], it["line"]) for it in (finding, *finding.get("related", []))]


def list_findings(flaglint: Path, clones: Path, sample: str) -> None:
    with (HERE / "repositories.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["sample"] == sample]
    for row in rows:
        with work_tree(clones, row["repo"]) as tree:
            for it in check(flaglint, tree, row["commit"]):
                place = f"{it['path']}:{it['line']}"
                fields = [row["repo"], place, it["severity"], it["message"], it.get("help")]
                print(*fields, sep="\t", flush=True)


@contextmanager
def work_tree(clones: Path, repository: str) -> Iterator[Path]:
    clone = clones / repository.replace("/", "+")
    clone = clone / "repo" if (clone / "repo").is_dir() else clone
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", "--shared", "-n", clone, folder], check=True)
        yield Path(folder)


def check(flaglint: Path, tree: Path, commit: str, path: str = ".") -> list[Json]:
    """The errors and warnings at a commit."""
    # A clone may lack its largest files, which hold no flags.
    reset = ["git", "read-tree", "--reset"]
    subprocess.run([*reset, "-u", commit], cwd=tree, capture_output=True, check=False)
    subprocess.run([*reset, commit], cwd=tree, check=True)
    if not (tree / path).exists():
        return []
    command = [str(flaglint), "check", "--no-cache", "--format", "json", path]
    report = json.loads(subprocess.run(command, cwd=tree, capture_output=True, check=False).stdout)
    return [finding for finding in report["diagnostics"] if finding["severity"] != "note"]


if __name__ == "__main__":
    main()
