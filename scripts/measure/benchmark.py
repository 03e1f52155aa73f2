"""Measures speed against ripgrep and an earlier release, and growth with ten times the input.

    benchmark.py --flaglint target/release/flaglint --earlier OLD_BINARY --trees FOLDER

FOLDER holds checkouts named onnxruntime-qnn, jax, libgit2, kokkos and ADIOS2. Memory is measured
on every checkout in it. Needs hyperfine and rg. Prints a Markdown table of whole-process medians.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import shapes

WORKFLOW = ".github/workflows/linux_minimal_build.yml"
SOURCE = "onnxruntime/core/framework/tensor.cc"
LISTS = "cmake/CMakeLists.txt"
OPTION = "onnxruntime_USE_CUDA"
CHECK = ["check", "--format", "concise"]
SEARCH = ["rg", "-c", "cmake"]

Shape = Callable[[Path, int], None]
# Each with its smaller size.
GROWING: dict[str, tuple[Shape, int]] = {
    "workflows": (shapes.workflows, 100),
    "rc lines": (shapes.rc_lines, 2_000),
    "log lines": (shapes.log_lines, 200_000),
    "branches in a script": (shapes.script_branches, 15),
    "branches in CMake code": (shapes.cmake_branches, 1_000),
    "options": (shapes.options, 200),
    "commands in a script": (shapes.commands, 100),
    "rejected fixes": (shapes.rejected_fixes, 30),
    "rejected fixes in one file": (shapes.rejected_fixes_in_one_file, 30),
    "legs that a script tells by name": (shapes.named_legs, 6),
}


@dataclass
class Bench:
    flaglint: str
    earlier: str
    trees: Path
    runs: int

    @property
    def cold(self) -> list[str]:
        return [self.flaglint, *CHECK, "--no-cache"]

    def medians(self, folder: Path, *commands: list[str]) -> list[float]:
        with tempfile.NamedTemporaryFile() as results:
            options = ["-N", "-i", "--warmup=1", f"--runs={self.runs}"]
            hyperfine = ["hyperfine", *options, f"--export-json={results.name}"]
            hyperfine += map(shlex.join, commands)
            subprocess.run(hyperfine, cwd=folder, check=True, capture_output=True)
            return [result["median"] for result in json.load(results)["results"]]

    def against_earlier(self, work: str, folder: Path, *paths: str) -> float:
        now, then = self.medians(folder, [*self.cold, *paths], [self.earlier, *CHECK, *paths])
        row(work, now, "the earlier release", then)
        return now


def main() -> None:
    parts = {part.__name__: part for part in (cold, warm, server, cores, memory, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--flaglint", "--earlier", "--trees"):
        parser.add_argument(name, required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--runs", type=int, default=10, help="of each command")
    parser.add_argument("--only", choices=parts, action="append", help="leave out the other parts")
    given = parser.parse_args()
    bench = Bench(str(given.flaglint), str(given.earlier), given.trees, given.runs)
    print("| Work | flaglint | Compared with | Ratio |\n|---|---|---|---|")
    for name in given.only or parts:
        parts[name](bench)


def cold(bench: Bench) -> None:
    tree = bench.trees / "onnxruntime-qnn"
    whole = bench.against_earlier("all of ONNX Runtime", tree)
    row("the same", whole, "`rg -c cmake`", bench.medians(tree, SEARCH)[0])
    other = ".github/workflows/linux_ci.yml"
    queries = [["diff"], ["compare", WORKFLOW, other], ["uses", OPTION], ["coverage"]]
    timed = bench.medians(tree, *([bench.flaglint, *query] for query in queries))
    for query, seconds in zip(queries, timed, strict=True):
        row(f"`{query[0]}` on it", seconds, "the whole `check`", whole)
    bench.against_earlier("its linux_minimal_build.yml", tree, WORKFLOW)
    bench.against_earlier("JAX's .bazelrc", bench.trees / "jax", ".bazelrc")
    for name in ("libgit2", "kokkos", "ADIOS2"):
        bench.against_earlier(f"all of {name}", bench.trees / name)
    with written(shapes.named_legs, 60) as folder:
        bench.against_earlier("60 legs that a script tells by name", folder)


def warm(bench: Bench) -> None:
    """Each run follows an edit that the cache has not seen, in a linked copy of the tree."""
    with tempfile.TemporaryDirectory(dir=bench.trees) as name:
        tree = Path(name) / "onnxruntime-qnn"
        shutil.copytree(bench.trees / tree.name, tree, symlinks=True, copy_function=os.link)
        # The cache reads a file again if it was written, or linked, in the last three seconds.
        time.sleep(3)
        environment = {**os.environ, "XDG_CACHE_HOME": name}

        def check(command: list[str]) -> tuple[float, bytes]:
            start = time.perf_counter()
            done = subprocess.run(
                command, cwd=tree, env=environment, capture_output=True, check=False
            )
            assert done.returncode in (0, 1), done.stderr
            return time.perf_counter() - start, done.stdout + done.stderr

        search, whole = bench.medians(tree, SEARCH, bench.cold)
        check([bench.flaglint, *CHECK])
        for file, old, new, other, other_seconds in (
            (SOURCE, "#include", "// {}\n#include", "`rg -c cmake`", search),
            (WORKFLOW, "--parallel", "--parallel {}", "`rg -c cmake`", search),
            (LISTS, "\noption(", '\noption(NEW{} "" OFF)\noption(', "a cold run", whole),
        ):
            text, runs = (tree / file).read_text(), []
            assert old in text, f"{file} has no {old}"
            for number in range(1, bench.runs + 1):
                (tree / file).unlink()
                (tree / file).write_text(text.replace(old, new.format(number), 1))
                runs.append(check([bench.flaglint, *CHECK]))
            assert runs[-1][1] == check(bench.cold)[1], "the cached report is not the cold one"
            seconds = statistics.median(seconds for seconds, _ in runs)
            row(f"ONNX Runtime after an edit to {Path(file).name}", seconds, other, other_seconds)


def server(bench: Bench) -> None:
    search = bench.medians(bench.trees / "onnxruntime-qnn", SEARCH)[0]
    for name, file, flag in (
        ("onnxruntime-qnn", WORKFLOW, "--parallel"),
        ("libgit2", ".github/workflows/nightly.yml", "-DDEPRECATE_HARD=ON"),
    ):
        edit, hover = server_times(bench, bench.trees / name, file, flag)
        for work, seconds in (("an edit", edit), ("a hover", hover)):
            row(f"{work} in {Path(file).name}", seconds, "`rg -c cmake` on ONNX Runtime", search)


def cores(bench: Bench) -> None:
    command = [*bench.cold, ".github/workflows/nightly.yml"]
    on_one = ["env", "RAYON_NUM_THREADS=1", *command]
    every, one = bench.medians(bench.trees / "libgit2", command, on_one)
    row(f"libgit2's nightly.yml on {os.cpu_count()} cores", every, "on one", one)


def memory(bench: Bench) -> None:
    trees = (tree for tree in bench.trees.iterdir() if tree.is_dir())
    peak, name = max((peak_megabytes(tree, bench.cold), tree.name) for tree in trees)
    print(f"| the highest peak of memory, on {name} | {peak} MB | | |")


def growth(bench: Bench) -> None:
    for what, (shape, size) in GROWING.items():
        measured = []
        for count in (size, size * 10):
            with written(shape, count) as folder:
                if "rejected" in what:
                    done = subprocess.run(bench.cold, cwd=folder, capture_output=True, check=False)
                    rejected = f"({count} fixable with --fix --unsafe-fixes)".encode()
                    assert rejected in done.stdout + done.stderr, f"{what}: not all are rejected"
                seconds = bench.medians(folder, bench.cold)[0]
                measured.append((seconds, peak_megabytes(folder, bench.cold)))
        (small, small_memory), (large, large_memory) = measured
        work = f"{size * 10:,} {what} ({large_memory} MB)"
        row(work, large, f"a tenth ({small_memory} MB)", small)


def row(work: str, seconds: float, other: str, other_seconds: float) -> None:
    cells = [work, f"{seconds * 1000:.1f} ms", f"{other}: {other_seconds * 1000:.1f} ms"]
    print("|", " | ".join([*cells, f"{seconds / other_seconds:.2f}"]), "|", flush=True)


@contextmanager
def written(shape: Shape, size: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        shape(Path(name), size)
        yield Path(name)


def peak_megabytes(folder: Path, command: list[str]) -> int:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    return os.wait4(process.pid, 0)[2].ru_maxrss // 1024


def server_times(bench: Bench, tree: Path, file: str, flag: str) -> tuple[float, float]:
    """The median times from a changed text to its diagnostics, and of a hover after that."""
    pipe = subprocess.PIPE
    with subprocess.Popen([bench.flaglint, "server"], cwd=tree, stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        uri, text = (tree / file).as_uri(), (tree / file).read_text()
        start = {"rootUri": tree.as_uri(), "capabilities": {}}
        send(process.stdin, id=0, method="initialize", params=start)
        receive(process.stdout)
        send(process.stdin, method="initialized", params={})
        opened = {"uri": uri, "languageId": "yaml", "version": 0, "text": text}
        send(process.stdin, method="textDocument/didOpen", params={"textDocument": opened})
        await_diagnostics(process.stdout, uri)
        lines = text[: text.index(flag) + 3].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1])}
        edits, hovers = [], []
        for version in range(1, 2 * bench.runs + 2):
            # Each edit changes a flag, so that one command has to be evaluated anew.
            edited = text.replace(flag, f"{flag}{'' if '=' in flag else ' '}{version}", 1)
            document = {"uri": uri, "version": version}
            change = {"textDocument": document, "contentChanges": [{"text": edited}]}
            before = time.perf_counter()
            send(process.stdin, method="textDocument/didChange", params=change)
            await_diagnostics(process.stdout, uri)
            between = time.perf_counter()
            place = {"textDocument": {"uri": uri}, "position": position}
            send(process.stdin, id=version, method="textDocument/hover", params=place)
            while receive(process.stdout).get("id") != version:
                pass
            edits.append(between - before)
            hovers.append(time.perf_counter() - between)
        process.kill()
    return statistics.median(edits), statistics.median(hovers)


def send(stream: IO[bytes], **message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any]:
    length = int(stream.readline().split(b":")[1])
    stream.readline()
    message: dict[str, Any] = json.loads(stream.read(length))
    return message


def await_diagnostics(stream: IO[bytes], uri: str) -> None:
    while receive(stream).get("params", {}).get("uri") != uri:
        pass


if __name__ == "__main__":
    main()
