"""Compare flaglint with real Bazel on seeded rc sets: the verdict, and every effective value.

    cargo build && python3 scripts/differential/bazel_rc.py

Runs 500 sets against Bazel 7 and 100 each against 6 and 9, which it installs from conda-forge
under target/. Bazel itself runs offline, and its answers are kept there, so a second run takes only
flaglint's time. Exits with 1 if any set disagrees.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bazel_samples import SETTING_DEFAULTS, Sample, generate

REPOSITORY = Path(__file__).resolve().parent.parent.parent
SCRATCH = REPOSITORY / "target" / "bazel-differential"
SETS = {"7.7.1": 500, "6.5.0": 100, "9.0.0": 100}
# Bazel's exit codes for a wrong option, and for an rc file that it cannot read.
REFUSALS = (2, 37)
SWITCH_WORDS = dict.fromkeys(["1", "true", "t", "yes", "y"], True)
SWITCH_WORDS |= dict.fromkeys(["0", "false", "f", "no", "n"], False)

# Bazel's client adds these to some runs only.
TIMINGS = {"restart_reason", "extract_data_time", "command_wait_time"}

Values = dict[str, list[object]]


@dataclass
class Answer:
    stops: bool
    values: Values
    messages: str


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("versions", nargs="*", default=list(SETS), help="releases with a table")
    parser.add_argument("--flaglint", type=Path, default=REPOSITORY / "target/debug/flaglint")
    parser.add_argument("--installs", type=Path, default=SCRATCH, help="holds bazel-VERSION/")
    parser.add_argument("--sets", type=int, help="how many sets for each release")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    disagreements = 0
    for version in arguments.versions:
        count = arguments.sets or SETS.get(version, 100)
        seeds = range(arguments.first_seed, arguments.first_seed + count)
        bazel = Bazel(version, arguments.installs.resolve() / f"bazel-{version}")
        try:
            disagreements += compare_all(bazel, arguments.flaglint.resolve(), seeds)
        finally:
            bazel.run(["--ignore_all_rc_files", "shutdown"])
    return int(disagreements > 0)


def compare_all(bazel: Bazel, flaglint: Path, seeds: range) -> int:
    # What Bazel lists for an empty command comes from its client and from this script.
    plain = bazel.ask(Sample({".bazelrc": "build --nostamp"}, [], "build", []))
    if plain.stops:
        raise SystemExit(f"Bazel {bazel.version} does not run: {plain.messages}")
    noise = set(plain.values) - {"stamp"} | TIMINGS
    disagreements = refused = compared = 0
    for seed in seeds:
        sample = generate(seed)
        real = bazel.ask(sample)
        ours = ask_flaglint(flaglint, bazel, sample)
        names = set() if real.stops else (set(real.values) | set(ours.values)) - noise
        faults = [
            f"{name}: Bazel has {real.values.get(name)}, flaglint {ours.values.get(name)}"
            for name in sorted(names)
            if real.values.get(name) != ours.values.get(name)
        ]
        if real.stops != ours.stops:
            faults = [f"Bazel stops: {real.stops}", real.messages, ours.messages]
        if faults:
            print(f"seed {seed}: {' '.join(command_line(sample))}", *faults, sep="\n  ", flush=True)
        disagreements += bool(faults)
        refused += real.stops
        compared += len(names)
    print(
        f"Bazel {bazel.version}: {len(seeds) - disagreements} of {len(seeds)} sets agree "
        f"({refused} refused, {compared} effective values)",
        flush=True,
    )
    return disagreements


def command_line(sample: Sample) -> list[str]:
    return ["bazel", *sample.startup, sample.command, *sample.words]


def ask_flaglint(flaglint: Path, bazel: Bazel, sample: Sample) -> Answer:
    def run(subcommand: str) -> dict[str, Any]:
        command = [str(flaglint), subcommand, "--format", "json", "--", *command_line(sample)]
        done = subprocess.run(command, cwd=bazel.workspace, capture_output=True, check=False)
        report: dict[str, Any] = json.loads(done.stdout)
        return report

    findings = run("check")["diagnostics"]
    # Beside an absent `try-import` an undefined config is only a warning, by design.
    stops = any(it["severity"] == "error" or it["rule"] == "undefined-config" for it in findings)
    values: Values = {}
    for name, option in run("explain")["options"].items():
        is_listed = name not in ("bazelrc", "workspace_rc") and option["origins"]
        if is_listed and not bazel.flags.get(name, {}).get("expansion"):
            value = option["value"]
            values[name] = value if isinstance(value, list) else [value]
    return Answer(stops, bazel.comparable(values), "; ".join(it["message"] for it in findings))


class Bazel:
    """One release, with one workspace whose files are swapped so that its server stays up."""

    def __init__(self, version: str, prefix: Path) -> None:
        self.version, self.prefix = version, prefix
        self.binary = prefix / "bin" / "bazel-real"
        if not self.binary.exists():
            install = ["create", "--yes", "--prefix", str(prefix), "--channel", "conda-forge"]
            subprocess.run(["micromamba", *install, f"bazel={version}"], check=True)
        self.scratch = SCRATCH / version
        self.workspace = self.scratch / "workspace"
        table = (REPOSITORY / "schemas" / "bazel" / f"{version}.toml").read_text()
        self.flags: dict[str, dict[str, Any]] = tomllib.loads(table)["flags"]
        major = int(version.partition(".")[0])
        self.offline = self.offline_flags(major)
        # As conda-forge's own launcher does: its later builds cannot start a server.
        self.mode = ["--batch"] if major >= 9 else []
        marker = "MODULE.bazel" if major >= 8 else "WORKSPACE"
        write(self.workspace, {marker: "", ".bazelversion": version, "flaglint.toml": ""})

    def ask(self, sample: Sample) -> Answer:
        write(self.workspace, sample.files)
        name = f"answers/{hashlib.sha256(repr(sample).encode()).hexdigest()}.json"
        if not (self.scratch / name).exists():
            write(self.scratch, {name: json.dumps(asdict(self.run_sample(sample)))})
        return Answer(**json.loads((self.scratch / name).read_text()))

    def run_sample(self, sample: Sample) -> Answer:
        events = self.scratch / "events.json"
        events.unlink(missing_ok=True)
        own = [*self.offline, "--nobuild", f"--build_event_json_file={events}"]
        done = self.run([*sample.startup, sample.command, *own, *sample.words])
        sections = canonical_sections(events)
        values: Values = defaultdict(list)
        for option in sections.get("command options", {}).get("optionList", {}).get("option", []):
            values[option["optionName"]].append(option.get("optionValue", ""))
        # The whole environment has no place among the answers that are kept.
        values.pop("client_env", None)
        # No sample names a target, so one that Bazel finds is a word that it misread.
        has_targets = bool(sections.get("residual", {}).get("chunkList", {}).get("chunk"))
        errors = [line for line in done.stderr.splitlines() if re.match("ERROR|.?FATAL", line)]
        stops = done.returncode in REFUSALS or has_targets
        return Answer(stops, self.comparable(dict(values)), " ".join(errors))

    def comparable(self, values: Values) -> Values:
        """Switches in one spelling, and no build setting that is at its default."""
        result: Values = {}
        for name, entries in values.items():
            flag = self.flags.get(name, {})
            if flag.get("type") == "bool" or flag.get("negatable") or name in SETTING_DEFAULTS:
                entries = [SWITCH_WORDS.get(str(entry).lower(), entry) for entry in entries]
            if name not in SETTING_DEFAULTS or entries != [SETTING_DEFAULTS[name]]:
                result[name] = entries
        return result

    def run(self, words: list[str]) -> subprocess.CompletedProcess[str]:
        startup = [f"--output_user_root={self.scratch / 'output'}", "--nohome_rc", "--nosystem_rc"]
        startup += ["--host_jvm_args=-XX:TieredStopAtLevel=1", "--max_idle_secs=600"]
        startup += ["--local_startup_timeout_secs=600", "--connect_timeout_secs=120"]
        return subprocess.run(
            [str(self.binary), *self.mode, *startup, *words],
            cwd=self.workspace,
            env={**os.environ, "JAVA_HOME": str(self.prefix / "lib" / "jvm")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )

    def offline_flags(self, major: int) -> list[str]:
        if major == 6:
            return ["--experimental_repository_disable_download"]
        if major == 7:
            return ["--repository_disable_download", "--noenable_bzlmod"]
        registry = self.write_registry()
        return ["--repository_disable_download", f"--registry={registry}", "--lockfile_mode=off"]

    def write_registry(self) -> str:
        """Later releases always resolve their own modules, so each gets an empty local one."""
        folder = self.scratch / "registry"
        with zipfile.ZipFile(self.binary) as archive:
            tools = archive.read("embedded_tools/MODULE.bazel").decode()
        files = {"bazel_registry.json": json.dumps({"module_base_path": str(folder / "sources")})}
        for name, version in re.findall(r'bazel_dep\(name = "([^"]+)", version = "([^"]+)"', tools):
            entry = f"modules/{name}/{version}"
            module = f'module(name = "{name}", version = "{version}")\n'
            files[f"{entry}/MODULE.bazel"] = files[f"sources/{name}/MODULE.bazel"] = module
            files[f"{entry}/source.json"] = json.dumps({"type": "local_path", "path": name})
        host = 'platform(name = "host", visibility = ["//visibility:public"])\n'
        files["sources/platforms/host/BUILD"] = host
        files["sources/platforms/host/constraints.bzl"] = "HOST_CONSTRAINTS = []\n"
        write(folder, files)
        return folder.as_uri()


def canonical_sections(events: Path) -> dict[str, Any]:
    """The command line as Bazel settled it, from its build events."""
    for line in events.read_text().splitlines() if events.exists() else []:
        command = json.loads(line).get("structuredCommandLine", {})
        if command.get("commandLineLabel") == "canonical":
            return {section["sectionLabel"]: section for section in command["sections"]}
    return {}


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())


if __name__ == "__main__":
    sys.exit(main())
