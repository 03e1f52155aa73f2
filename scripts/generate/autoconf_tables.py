#!/usr/bin/env python3
"""Writes schemas/autoconf.toml from real installations of the Autotools.

Each PREFIX holds Autoconf, Automake and Libtool, and the macros of gettext, pkg-config and the
Autoconf Archive. The table is the union over all of them. A macro's options are those that
`autoconf --trace` shows when it is called alone. Most of the Archive's cannot be, and are read.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

DEFINITION = re.compile(
    r"^\s*(?:(?:AC_DEFUN(?:_ONCE)?|AU_DEFUN|AU_ALIAS|m4_defun(?:_once|_init)?|m4_define)\("
    r"|m4_(?:copy|rename)\(\S+,\s*)\[?(\w+)",
    re.MULTILINE,
)
KINDS = {"AC_ARG_ENABLE": "enable_", "AC_ARG_WITH": "with_", "AC_ARG_VAR": ""}
# A tree's copy of one of their macros says nothing new.
CORE_FILES = ["share/autoconf*/**/*.m4", "share/aclocal-*/**/*.m4", "share/aclocal/lt*.m4"]
CORE_FILES += ["share/aclocal/libtool.m4"]
OTHER_NAMES = "pkg gettext iconv intlmacosx lib-* nls po progtest host-cpu-c-abi"
OTHER_FILES = [
    f"share/{at}/{it}.m4" for at in ["aclocal", "gettext/m4"] for it in OTHER_NAMES.split()
]
ARCHIVE_FILES = ["share/aclocal/ax_*.m4"]
# What a macro adds only in the company of another, or only with certain arguments.
CALLS = {
    "AM_INIT_AUTOMAKE": ["AM_INIT_AUTOMAKE\nAC_PROG_CC"],
    "LT_INIT": ["LT_INIT"],
    "AM_GNU_GETTEXT": ["AM_GNU_GETTEXT([external])"],
}
PLACEHOLDER = "Qzx"
TOOLS = ["autoconf", "automake", "libtoolize"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", metavar="PREFIX", nargs="+", type=Path)
    prefixes = parser.parse_args().prefixes
    core: set[str] = set()
    others: set[str] = set()
    options: dict[str, set[str]] = defaultdict(set)
    for prefix in prefixes:
        own, more = definitions(prefix, CORE_FILES), definitions(prefix, OTHER_FILES)
        core |= own.keys()
        others |= more.keys()
        archive = definitions(prefix, ARCHIVE_FILES)
        for macro in sorted(declaring(own | more) - KINDS.keys()):
            options[macro] |= trace(prefix, macro)
        with_options = archive.keys() & declaring(own | more | archive)
        others |= archive.keys() - with_options
        for macro in with_options:
            if (spelt := spelt_options(macro, archive, options)) is not None:
                others.add(macro)
                options[macro] |= spelt
    others -= core
    releases = ", ".join(release(prefix, it) for prefix in prefixes for it in TOOLS)
    lines = [
        f"# Written by scripts/generate/autoconf_tables.py from {releases}.",
        f'core_macros = """\n{wrap(core)}"""',
        f'other_macros = """\n{wrap(others)}"""',
        "\n# Each with the other ways to write it.\n[flags]",
        *flags(prefixes[-1]),
        "\n# `$1` stands for an argument.\n[options]",
        *(f'{name} = "{" ".join(sorted(it))}"' for name, it in sorted(options.items()) if it),
    ]
    Path(__file__).resolve().parents[2].joinpath("schemas/autoconf.toml").write_text(
        "\n".join(lines) + "\n"
    )


def run(prefix: Path, folder: str, *words: str) -> subprocess.CompletedProcess[str]:
    variables = os.environ | {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    return subprocess.run(
        words, cwd=folder, env=variables, capture_output=True, text=True, check=False, timeout=120
    )


def release(prefix: Path, tool: str) -> str:
    return f"{tool} {run(prefix, '.', tool, '--version').stdout.splitlines()[0].split()[-1]}"


def definitions(prefix: Path, patterns: list[str]) -> dict[str, str]:
    """Each macro with the text up to the next one, which is enough to see what it may call."""
    found: dict[str, str] = defaultdict(str)
    for file in (file for pattern in patterns for file in prefix.glob(pattern)):
        text = re.sub(r"(?m)^\s*(#|dnl).*", "", file.read_text(errors="replace"))
        _, *parts = DEFINITION.split(text)
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            found[name] += body
    return found


def is_public(macro: str) -> bool:
    return macro[0].isupper() and "_" in macro and not macro.startswith(("AS_", "AH_", "AT_"))


def declaring(bodies: dict[str, str]) -> set[str]:
    """The public macros that may lead to an option. Variables count only close to the call."""
    words = {name: set(re.findall(r"\w+", body)) for name, body in bodies.items()}
    reach = {"AC_ARG_ENABLE", "AC_ARG_WITH"}
    while more := {name for name, used in words.items() if used & reach} - reach:
        reach |= more
    precious = {name for name, used in words.items() if "AC_ARG_VAR" in used}
    return {it for it in reach | precious | CALLS.keys() if is_public(it) and it in bodies}


def trace(prefix: Path, macro: str) -> set[str]:
    # Much faster than aclocal, which picks from the same files.
    files = [it for pattern in CORE_FILES[1:] + OTHER_FILES for it in prefix.glob(pattern)]
    included = "".join(f"m4_include([{it}])\n" for it in files if "obsolete" not in it.name)
    arguments = ", ".join(f"[{PLACEHOLDER}{number}]" for number in [1, 2, 3])
    calls = CALLS.get(macro, [f"{macro}({arguments})", macro])
    for call in calls:
        with tempfile.TemporaryDirectory() as folder:
            text = f"AC_INIT([probe], [1])\n{call}\nAC_OUTPUT\n"
            Path(folder, "configure.ac").write_text(text)
            Path(folder, "aclocal.m4").write_text(included)
            traces = [f"--trace={kind}:$n $1" for kind in KINDS]
            done = run(prefix, folder, "autoconf", "--warnings=none", *traces)
        if done.returncode == 0:
            found = (line.split(" ", 1) for line in done.stdout.splitlines())
            return {KINDS[kind] + variable(name) for kind, name in found if is_name(name)}
    print(f"{macro} cannot be called alone", file=sys.stderr)
    return set()


def spelt_options(
    macro: str, archive: dict[str, str], traced: dict[str, set[str]]
) -> set[str] | None:
    """From the code of an Archive macro and of all that it names. None if it computes a name."""
    words = {macro}
    while True:
        text = "\n".join(archive[it] for it in words if it in archive)
        if not (more := set(re.findall(r"\w+", text)) - words):
            break
        words |= more
    calls = re.findall(rf"({'|'.join(KINDS)})\(\s*\[?([^,)]*?)\]?\s*[,)]", text)
    # What follows a quoted start is computed, and stands as an argument that no call gives.
    calls = [(kind, re.sub(r"(?<=[-_])\]\w+$", f"{PLACEHOLDER}9", name)) for kind, name in calls]
    # A word in capitals is a macro that stands for the name.
    switches = [name for kind, name in calls if KINDS[kind]]
    if any(not is_name(name) or re.search("[A-Z]{2}|^_|^ax_", name) for name in switches):
        return None
    found = {KINDS[kind] + variable(name) for kind, name in calls if is_name(name)}
    inherited = {it for word in words - archive.keys() for it in traced.get(word, ())}
    if any("$" in it and it[0].islower() for it in inherited):
        return None
    return found | {it for it in inherited if "$" not in it}


def is_name(text: str) -> bool:
    return re.fullmatch(r"[\w+.-]+", text) is not None


def variable(name: str) -> str:
    return re.sub(f"(?i){PLACEHOLDER}", "$", re.sub("[-+.]", "_", name))


def flags(prefix: Path) -> Iterator[str]:
    """From the `case` by which a real script reads its arguments."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "configure.ac").write_text("AC_INIT([probe], [1])\nAC_OUTPUT\n")
        run(prefix, folder, "autoconf")
        script = Path(folder, "configure").read_text()
    loop = script.partition("case $ac_dashdash$ac_option in")[2].partition("  -*) as_fn_error")[0]
    folders = re.findall(r"\w+", script.partition("for ac_var in\t")[2].partition("\ndo")[0])
    for patterns, body in re.findall(r"(?m)^  (-[^)]*)\)\n(.*)", loop):
        names = [it for it in re.findall(r"[^\s|\\]+", patterns) if "*" not in it and it != "--"]
        if names:
            usual = max((it for it in names if "_" not in it), key=len)
            takes = body.strip().removeprefix("ac_prev=").split()[0]
            kind = "folder" if takes in folders else "text" if "ac_prev=" in body else "nothing"
            aliases = " ".join(it for it in names if it != usual)
            yield f'{json.dumps(usual)} = {{ takes = "{kind}", aliases = "{aliases}" }}'


def wrap(macros: set[str]) -> str:
    return "\n".join(sorted(it for it in macros if is_public(it) or it.startswith("gl_"))) + "\n"


if __name__ == "__main__":
    main()
