#!/usr/bin/env python3
"""Writes schemas/autoconf.toml from real installations of the Autotools.

Each PREFIX holds Autoconf, Automake and Libtool, and in share/aclocal the macros of any other
packages; docs/development.md names them. The table is the union over all of them. For the
Autotools, gettext and pkg-config, a macro's options are those that `autoconf --trace` shows when it
is called alone. Most other macros cannot be, or declare more with certain arguments, and are read.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

DEFINITION = re.compile(
    r"^[ \t]*(?:\w+_DEFUN(?:_ONCE)?|AU_ALIAS|m4_defun(?:_once|_init)?|m4_define|^define"
    r"|m4_(?:copy|rename)(?=\(\S+,\s*\[?(\w+)))(?=\(\s*\[?(\w+))",
    re.MULTILINE,
)
# A macro that stands for a text while another one runs.
LOCAL = re.compile(r"\b(?:m4_)?(?:define|pushdef|for|foreach\w*)\(\s*\[?(\w+)")
# Where a word is surely a macro, and no function of a test program.
NEEDED = re.compile(
    r"(?:AC_REQUIRE|AX_REQUIRE_DEFINED|m4_require)\(\s*\[?(\w+)\]?\)"
    r"|^[ \t]*((?:A[CMX]|LT|PKG|g[lt])_[A-Z]\w+)(?:\(|$)",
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
ALL_FILES = ["share/aclocal/*.m4"]
# What a macro adds only in the company of another, with certain arguments, or far from the call.
CALLS = {
    "AC_HAVE_FUNCS": ["AC_HAVE_FUNCS([f])"],
    "AC_LIBLTDL_INSTALLABLE": ["AC_LIBLTDL_INSTALLABLE"],
    "AM_INIT_AUTOMAKE": ["AM_INIT_AUTOMAKE\nAC_PROG_CC"],
    "LT_INIT": ["LT_INIT"],
    "AM_GNU_GETTEXT": ["AM_GNU_GETTEXT([external])"],
}
PLACEHOLDER = "Qzx"
ARGUMENTS = [f"{PLACEHOLDER}{number}" for number in range(1, 9)]
# What is computed stands as an argument that no call gives.
COMPUTED = f"{PLACEHOLDER}9"
TOOLS = ["autoconf", "automake", "libtoolize"]


class UnknownOptionsError(Exception):
    """A macro may declare options that its code does not show."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", metavar="PREFIX", nargs="+", type=Path)
    prefixes = [it.resolve() for it in parser.parse_args().prefixes]
    core: set[str] = set()
    others: set[str] = set()
    options: dict[str, set[str]] = defaultdict(set)
    installed: list[dict[str, str]] = []
    for prefix in prefixes:
        own, more = definitions(prefix, CORE_FILES), definitions(prefix, OTHER_FILES)
        core |= own.keys()
        others |= more.keys()
        for macro in sorted(declaring(own | more) - KINDS.keys()):
            options[macro] |= trace(prefix, macro)
        installed.append(definitions(prefix, ALL_FILES, without=CORE_FILES + OTHER_FILES))
    traced = {macro: options[macro] for macro in core | others}
    doubtful: set[str] = set()
    for bodies in installed:
        # A macro may call one that only another prefix holds.
        known = {name: body for each in [*installed, bodies] for name, body in each.items()}
        for macro in filter(is_listed, bodies.keys() - traced.keys()):
            try:
                options[macro] |= spelt_options([macro], ARGUMENTS, known, traced)
                others.add(macro)
            except UnknownOptionsError as cause:
                print(f"{macro} is left out: {cause}", file=sys.stderr)
                doubtful.add(macro)
    others -= doubtful
    options = {macro: options[macro] for macro in core | others}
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


def definitions(prefix: Path, patterns: list[str], without: Iterable[str] = ()) -> dict[str, str]:
    """Each macro with the code of all its definitions."""
    files = {file for pattern in patterns for file in prefix.glob(pattern)}
    files -= {file for pattern in without for file in prefix.glob(pattern)}
    found: dict[str, str] = defaultdict(str)
    for file in sorted(files):
        text = file.read_text(errors="replace")
        for start in DEFINITION.finditer(text):
            code = "\n".join(arguments_at(text, start.end())[1:])
            if start[1]:
                code = f"{start[2]}($@)"
            elif start[0].endswith("AU_ALIAS"):
                code += "($@)"
            # A comment may close a quotation or a call.
            code = re.sub(
                r"(?m)(^\s*#|\bdnl\b).*", lambda it: re.sub(r"[^][()\n]", "", it[0]), code
            )
            found[start[1] or start[2]] += code + "\n"
    return found


def arguments_at(text: str, start: int) -> list[str]:
    """Those of the call whose parenthesis is at `start`, each without its outer quotes."""
    found, quotes, depth = [""], 0, 0
    for token in re.compile(r"[][(),]|[^][(),]+").finditer(text, start + 1):
        piece = token[0]
        quotes += (piece == "[") - (piece == "]")
        if quotes == 0 and depth == 0 and piece == ")":
            break
        if quotes == 0 and depth == 0 and piece == ",":
            found.append("")
        else:
            depth += (piece == "(") - (piece == ")") if quotes == 0 else 0
            found[-1] += piece
    return [re.sub(r"(?s)^\[(.*)\]$", r"\1", it.strip()) for it in found]


def is_public(macro: str) -> bool:
    return macro[0].isupper() and "_" in macro and not macro.startswith(("AS_", "AH_", "AT_"))


def is_listed(macro: str) -> bool:
    return is_public(macro) or macro.startswith("gl_")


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
    arguments = ", ".join(f"[{it}]" for it in ARGUMENTS[:3])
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
    callers: list[str], given: list[str], bodies: dict[str, str], traced: dict[str, set[str]]
) -> set[str]:
    """From every branch of the last caller's code, and of all the macros that it names."""
    code = re.sub(r"\$[@*]", ",".join(f"[${it}]" for it in range(1, 9)), bodies[callers[-1]])
    # `pushdef([NAME], $2)` gives an argument a name.
    renamed = re.findall(r"pushdef\(\[(\w+)\],\s*\[?(\$[1-8])\]?\)", code)
    plain = {name: it for name, it in renamed if LOCAL.findall(code).count(name) == 1}
    code = re.sub(r"\w+", lambda it: plain.get(it[0], it[0]), code)
    for needed in map("".join, NEEDED.findall(code)):
        # Autoconf and the Archive are there in full, so a lacking name of theirs is no macro.
        if needed not in bodies and needed not in traced and not needed.startswith(("AC_", "AX_")):
            raise UnknownOptionsError(f"{needed} is not installed")
    local = {it for caller in callers for it in LOCAL.findall(bodies[caller])}
    found: set[str] = set()
    for word in re.finditer(r"\w+", code):
        macro = word[0]
        if macro in callers or not (macro in KINDS or macro in bodies or traced.get(macro)):
            continue
        texts = arguments_at(code, word.end()) if code.startswith("(", word.end()) else []
        names = [name_of(it, given, local | bodies.keys()) for it in texts]
        if macro in KINDS:
            found.add(KINDS[macro] + variable(filled("$1", names)))
        elif macro in traced:
            found |= {variable(filled(it, names)) for it in traced[macro]}
        else:
            found |= spelt_options([*callers, macro], names, bodies, traced)
    if any(re.fullmatch(r"(enable|with)_(\$9|_)*", it) for it in found):
        raise UnknownOptionsError("it computes a whole name")
    return {it for it in found if "$9" not in it or it.startswith(("enable_", "with_"))}


def name_of(text: str, given: list[str], macros: set[str]) -> str:
    """An argument as the name of an option."""
    text = re.sub(r"(?<!\$)\b\w+", lambda it: COMPUTED if it[0] in macros else it[0], text)
    name = re.sub(r"[][]", "", filled(text, given))
    return name if is_name(name) else COMPUTED


def filled(text: str, given: list[str]) -> str:
    by_number = {f"${number}": it for number, it in enumerate(given, 1)}
    return re.sub(r"\$[1-9]", lambda it: by_number.get(it[0], COMPUTED), text)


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
    return "\n".join(sorted(filter(is_listed, macros))) + "\n"


if __name__ == "__main__":
    main()
