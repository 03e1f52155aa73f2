"""Makes small random argparse drivers, and flags for them."""

import random
from dataclasses import dataclass

from argparse_code import COINS, HELPERS, WORDS, Code, indented
from comparison import Sample

IMPORTS = """\
import argparse, contextlib, dataclasses, enum, fnmatch, functools, itertools
import os, re, shlex, subprocess, sys
from collections import Counter, defaultdict, namedtuple
from pathlib import Path
"""

CONVERTERS = """
def positive(word):
    if int(word) < 1:
        raise argparse.ArgumentTypeError("too small")
    return int(word)

class Split(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, getattr(namespace, self.dest) + values.split(","))
"""

NAMES = ["use_gpu", "use-gpu-math", "with_docs", "with_demos", "jobs", "arch", "target", "out-dir"]
NUMBERS = ["0", "1", "3", "12", "1_0", "-2"]
MODES = ["cpu", "cuda"]


@dataclass(frozen=True)
class Form:
    """A way to declare an option. `read` gives an expression of its `kind` from its value."""

    keywords: str
    kind: str
    values: list[str]
    least: int = 1
    most: int = 1
    read: str = "{}"


FORMS = [
    Form('action="store_true"', "B", [], 0, 0),
    Form('action="store_true"', "B", [], 0, 0),
    Form('action="store_false"', "B", [], 0, 0),
    Form("action=argparse.BooleanOptionalAction", "B", [], 0, 0, "bool({})"),
    Form('action="count", default=0', "I", [], 0, 0),
    Form('action="store_const", const="cuda", default="cpu"', "T", [], 0, 0),
    Form('action="append_const", const="cuda"', "L", [], 0, 0, "list({} or [])"),
    Form("type=int, default=2", "I", NUMBERS),
    Form('type=positive, default="4"', "I", NUMBERS[1:]),
    Form("type=int, choices=range(4), default=2", "I", NUMBERS[:3]),
    Form('type=int, nargs="?", const=0, default=1', "I", NUMBERS, 0, 1),
    Form("type=float", "B", ["1.5", "-.5", "2"], read="({} is None)"),
    Form('default="cpu"', "T", WORDS),
    Form("required=True", "T", WORDS),
    Form("metavar='X'", "T", WORDS, read='({} or "")'),
    Form(f'choices={MODES}, default="cpu"', "T", MODES),
    Form(f'type=str.lower, choices={MODES}, default="CPU"', "T", ["CPU", "Cuda"]),
    Form('type=Path, default="out"', "T", ["lib/x.so", "./a"], read="str({})"),
    Form("type=Kind, choices=list(Kind), default=Kind.FAST", "T", ["small"], read="{}.name"),
    Form('type=lambda word: word.split(","), default=[]', "L", WORDS, read="list({})"),
    Form('nargs="+", default=["cpu"]', "L", WORDS, 1, 3, "list({})"),
    Form('nargs="*"', "L", WORDS, 0, 2, "list({} or [])"),
    Form("nargs=2, default=[]", "L", WORDS, 2, 2, "list({})"),
    Form('action="append", default=["cpu"]', "L", WORDS, read="list({})"),
    Form('action="append", nargs="+", default=[]', "L", WORDS, 1, 2, "sum({}, [])"),
    Form('action="extend", nargs="+", default=[]', "L", WORDS, 1, 2, "list({})"),
    Form("action=Split, default=[]", "L", WORDS, read="list({})"),
]
RESULTS = {"B": "False", "I": "0", "T": '""', "L": "[]"}
VARIABLES = {"B": "flag", "I": "number", "T": "text", "L": "words"}


@dataclass(frozen=True)
class Option:
    name: str
    short: str | None
    form: Form

    @property
    def dest(self) -> str:
        return self.name.replace("-", "_")

    @property
    def names(self) -> str:
        return f'"{self.short}", "--{self.name}"' if self.short else f'"--{self.name}"'


class Generator:
    """Writes one driver. The same seed gives the same driver."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.code = Code(self.random, has_unknowns=self.random.random() < 0.35)
        names = self.random.sample(NAMES, self.random.randint(3, 6))
        self.options = [
            Option(name, self.random.choice([None, f"-{letter}"]), self.random.choice(FORMS))
            for name, letter in zip(names, "abdefg", strict=False)
        ]
        # How many of the options belong to the subcommand, if there is one.
        self.inner = self.random.choice([0, 0, 0, 2])
        self.has_positional = not self.inner and self.random.random() < 0.2

    def sample(self) -> Sample:
        declarations = ["def make_parser():", *indented(self.declarations()), ""]
        library = IMPORTS + HELPERS + CONVERTERS + "\n" + "\n".join(declarations)
        main = "\n".join(["", "def main():", *indented(self.main()), "", "final = main()", ""])
        files = {"build.py": library + main}
        if self.random.random() < 0.3:
            files = {"build.py": "from tools.shared import *\n" + main, "tools/shared.py": library}
        flags = self.flags()
        if self.random.random() < 0.1:
            files["flags.args"], flags = "".join(f"{word}\n" for word in flags), ["@flags.args"]
        coins = {coin: self.random.choice("01") for coin in COINS if self.code.has_unknowns}
        dests = [option.dest for option in self.options] + [f"result_{kind}" for kind in RESULTS]
        return Sample(files, flags, coins, dests)

    def declarations(self) -> list[str]:
        abbreviates = self.random.random() < 0.8
        settings = f'fromfile_prefix_chars="@", allow_abbrev={abbreviates}'
        lines = [
            "base = argparse.ArgumentParser(add_help=False)",
            'base.add_argument("--checks", action="store_true")',
            f"parser = argparse.ArgumentParser(parents=[base], {settings})",
            *(f'parser.add_argument("--result_{k}", default={v})' for k, v in RESULTS.items()),
            'group = parser.add_argument_group("more")',
        ]
        outer = self.options[self.inner :]
        switches = [option for option in outer if "store_" in option.form.keywords]
        exclusive = switches[:2] if self.random.random() < 0.4 else []
        lines += ["either = parser.add_mutually_exclusive_group()"] * bool(exclusive)
        for option in outer:
            owner = "either" if option in exclusive else self.random.choice(["parser", "group"])
            lines += self.declare(owner, option)
        if self.inner:
            lines += [
                'commands = parser.add_subparsers(dest="command", required=True)',
                'make = commands.add_parser("make", aliases=["m"])',
            ]
            for option in self.options[: self.inner]:
                lines += self.declare("make", option)
        if self.has_positional:
            lines.append('parser.add_argument("package")')
        if self.random.random() < 0.2:
            lines.append('parser.set_defaults(result_T="cuda")')
        return [*lines, "return parser"]

    def declare(self, owner: str, option: Option) -> list[str]:
        names, keywords = option.names, option.form.keywords
        styles = [
            [f"{owner}.add_argument({names}, {keywords})"],
            [f"{owner}.add_argument({names}, {keywords})"],
            [f"add = functools.partial({owner}.add_argument, {keywords})", f"add({names})"],
            [
                f"for names, keywords in {{({names},): dict({keywords})}}.items():",
                f"    {owner}.add_argument(*names, **keywords)",
            ],
        ]
        return self.random.choice(styles)

    def main(self) -> list[str]:
        code = self.code
        for option in self.options:
            code.readable[option.form.kind].append(option.form.read.format(f"args.{option.dest}"))
            if option.form.read == "{}":
                code.writable[option.form.kind].append(f"args.{option.dest}")
        for kind, variable in VARIABLES.items():
            code.writable[kind] += [variable, f"args.result_{kind}"]
            code.readable[kind] += [variable, f"args.result_{kind}"]
        parse = ["parse_args()", "parse_args(sys.argv[1:])", "parse_known_args()[0]"]
        run = self.random.choice(["subprocess.run", "subprocess.check_call"])
        return [
            "parser = make_parser()",
            f"args = parser.{self.random.choices(parse, [4, 2, 1])[0]}",
            'flag, number, text, words = False, 1, "cpu", []',
            'cmake, defines = ["cmake", "-S", ".", "-B", "out"], {}',
            *code.block(2, 8),
            'cmake.extend(f"-D{name}={value}" for name, value in defines.items())',
            'cmake.append(f"-DD_ALL={flag}:{number}:{text}:{len(words)}")',
            f"{run}(cmake, cwd='.')",
            "return args",
        ]

    def flags(self) -> list[str]:
        def some(options: list[Option]) -> list[str]:
            chosen = self.random.choices(options, k=self.random.randint(0, len(options) + 1))
            chosen += [option for option in options if "required" in option.form.keywords]
            return [word for option in chosen for word in self.occurrence(option)]

        words = [*some(self.options[self.inner :]), "--checks"]
        if self.has_positional:
            words.insert(self.random.choice([0, len(words)]), "core")
        if self.inner:
            words += [self.random.choice(["make", "m"]), *some(self.options[: self.inner])]
        if self.random.random() < 0.15:
            self.damage(words)
        return words

    def occurrence(self, option: Option) -> list[str]:
        form = option.form
        values = self.random.choices(form.values, k=self.random.randint(form.least, form.most))
        name = f"--{option.name}"
        if "Boolean" in form.keywords and self.random.random() < 0.5:
            name = f"--no-{option.name}"
        roll = self.random.random()
        if roll < 0.2 and option.short:
            name = option.short
        elif roll > 0.95:
            name = name[:-1]
        if len(values) == 1 and self.random.random() < 0.4:
            return [name + ("=" if name.startswith("--") else "") + values[0]]
        return [name, *values]

    def damage(self, words: list[str]) -> None:
        """Leaves `--checks` alone, and makes no word that Python's releases read differently."""
        place = self.random.randrange(len(words))
        if self.random.random() < 0.5:
            words.insert(place, self.random.choice(["stray", "--unheard", "--checks=1", "--with"]))
        elif words[place] != "--checks":
            words[place : place + 1] = self.random.choice([[], [words[place] + "x"]])
