"""Makes small random CMake projects, and flags for them."""

import json
import random
from collections.abc import Callable

from comparison import Sample

SWITCHES = ["USE_A", "USE_B", "USE_C", "USE_D"]
SETTINGS = ["MODE", "LEVEL"]
OPTIONS = SWITCHES + SETTINGS
VARIABLES = ["first", "second", "third"]
LISTS = ["items", "extras"]
# Options whose names the project computes, and a name that is none.
COMPUTED = ["sample_FAST", "WITH_ZIP", "WITH_XML", "WITH_SOUND"]
COINS = ["COIN_1", "COIN_2", "COIN_3"]
# Every guard stands under this flag, so that flaglint has something to blame for each.
GUARD_FLAG = "CHECKS"

TRUTHS = ["ON", "OFF", "1", "0", "TRUE", "false", "yes", "No", "Y", "n"]
WORDS = ["cpu", "cuda", "Cuda", "x86_64", "a.b", "lib-NOTFOUND", "IGNORE", "first", "USE_A"]
NUMBERS = ["0", "2", "10", "00", "1.5", "12.4", "12.10", "3.0.1", "-1"]
PATTERNS = ["^c", "u", "^(cpu|cuda)$", "([0-9]+)\\\\.([0-9]+)", "[A-Z]+", "a$", "^[^.]+", "O(N|FF)"]
PATHS = ["a/b.tar.gz", "/x/y/z.txt", "name", "a/b/", "a/../c.h"]
VERSIONS = ["3.10", "3.12", "3.13", "3.20", "3.21", "3.25", "3.10...3.22"]
RELATIONS = ["LESS", "GREATER", "EQUAL", "LESS_EQUAL", "GREATER_EQUAL"]


class Generator:
    """Writes one project. The same seed gives the same project."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.has_unknowns = self.random.random() < 0.4
        self.files: dict[str, str] = {}
        self.callables: list[str] = []
        self.counter = 0
        self.exits: list[str] = []
        self.locals: list[str] = []
        self.is_nested_scope = False

    def sample(self) -> Sample:
        lines = [f"cmake_minimum_required(VERSION {self.pick(VERSIONS)})"]
        lines += ["project(sample NONE)", "include(CMakeDependentOption)"]
        lines += [f'option({GUARD_FLAG} "" OFF)']
        for _ in range(self.random.randint(0, 2)):
            lines += self.definition()
        for name in OPTIONS:
            lines += self.block(2, 1) if self.chance(0.3) else []
            lines += self.declaration(name) if self.chance(0.9) else []
        lines += self.computed_options() if self.chance(0.3) else []
        lines += self.block(0, self.random.randint(3, 9))
        results = [f"RESULT_{name}" for name in VARIABLES + LISTS]
        for result, name in zip(results, VARIABLES + LISTS, strict=True):
            lines.append(f'set({result} "<${{{name}}}>" CACHE STRING "")')
        for name in OPTIONS + results:
            lines.append(f'file(WRITE "${{CMAKE_BINARY_DIR}}/{name}.value" "${{{name}}}")')
        self.files["CMakeLists.txt"] = text_of(lines)
        coins = {coin: self.pick(["ON", "OFF", "cuda", ""]) for coin in COINS}
        flags = self.flags()
        return Sample(self.files, flags, coins if self.has_unknowns else {}, OPTIONS + results)

    def flags(self) -> list[str]:
        flags = [f"-D{GUARD_FLAG}=ON"]
        for name in self.random.sample(OPTIONS, self.random.randint(1, len(OPTIONS))):
            cache_type, values = ("BOOL", TRUTHS) if name in SWITCHES else ("STRING", NUMBERS)
            typed = f":{cache_type}" if self.chance(0.3) else ""
            flags.append(f"-D{name}{typed}={self.pick(WORDS if self.chance(0.2) else values)}")
        if self.chance(0.3):
            flags.append(f"-D{self.pick(COMPUTED)}={self.pick(TRUTHS)}")
        if self.chance(0.15):
            flags.insert(self.random.randint(1, len(flags)), f"--preset={self.preset()}")
        if self.chance(0.1):
            writes = [self.cache_set(self.pick(OPTIONS), self.constant())]
            self.files["hook.cmake"] = text_of([*writes, f"set(first {self.constant()})"])
            flags.append(f"-DCMAKE_{self.pick(['TOOLCHAIN_FILE', 'PROJECT_INCLUDE'])}=hook.cmake")
        if self.chance(0.1):
            flags.append(f"-DCMAKE_POLICY_DEFAULT_{self.pick(['CMP0077', 'CMP0126'])}=NEW")
        if self.chance(0.15):
            writes = [self.cache_set(self.pick(OPTIONS), self.constant()) for _ in range(3)]
            self.files["cache.cmake"] = text_of(writes)
            flags.insert(self.random.randint(1, len(flags)), "-Ccache.cmake")
        if self.chance(0.1):
            flags.insert(self.random.randint(1, len(flags)), f"-U{self.pick(['USE_*', 'MODE'])}")
        return flags

    def preset(self) -> str:
        def variables() -> dict[str, object]:
            typed = {"type": "STRING", "value": self.constant()}
            values = [self.constant(), self.constant(), True, False, None, typed, "${presetName}"]
            return {name: self.random.choice(values) for name in self.random.sample(OPTIONS, 3)}

        presets = [
            {"name": "one", "hidden": True, "cacheVariables": variables()},
            {"name": "other", "hidden": True, "cacheVariables": variables()},
            {"name": "child", "inherits": ["one", "other"], "cacheVariables": variables()},
        ]
        self.files["CMakePresets.json"] = json.dumps({"version": 3, "configurePresets": presets})
        return "child"

    def computed_options(self) -> list[str]:
        kind = self.pick(["function", "macro"])
        return [
            f'option(${{PROJECT_NAME}}_FAST "" {self.pick(TRUTHS)})',
            f"{kind}(feature name)",
            "  string(TOUPPER ${name} upper)",
            f'  option(WITH_${{upper}} "" {self.pick(TRUTHS)})',
            f"end{kind}()",
            "foreach(part zip xml)",
            "  feature(${part})",
            "endforeach()",
            f'set({self.pick(VARIABLES)} "${{sample_FAST}}${{WITH_ZIP}}")',
        ]

    def pick(self, choices: list[str]) -> str:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.counter += 1
        return f"{stem}{self.counter}"

    def constant(self) -> str:
        return self.pick(self.random.choice([TRUTHS, WORDS, NUMBERS]))

    def name(self) -> str:
        return self.pick(OPTIONS + VARIABLES + self.locals * 2)

    def reference(self) -> str:
        if self.has_unknowns and self.chance(0.15):
            return f"$ENV{{{self.pick(COINS)}}}"
        return f"${{{self.pick(LISTS) if self.chance(0.2) else self.name()}}}"

    def string(self) -> str:
        """One argument, whatever the variables hold."""
        parts = [self.reference(), self.reference(), self.constant(), self.pick([";", " ", "-"])]
        return '"' + "".join(self.random.sample(parts, self.random.choice([1, 1, 1, 2, 3]))) + '"'

    def value(self) -> str:
        return self.random.choice([self.constant, self.constant, self.reference, self.string])()

    def values(self) -> str:
        return " ".join(self.value() for _ in range(self.random.randint(1, 3)))

    def condition(self, depth: int = 0) -> str:
        terms = [self.term(depth)]
        while self.chance(0.35):
            terms += [self.pick(["AND", "OR"]), self.term(depth)]
        return " ".join(terms)

    def term(self, depth: int) -> str:
        negation = "NOT " if self.chance(0.3) else ""
        if self.has_unknowns and self.chance(0.3):
            return f'{negation}"$ENV{{{self.pick(COINS)}}}"'
        if depth < 2 and self.chance(0.15):
            return f"{negation}({self.condition(depth + 1)})"
        relation = self.pick(["", "STR", "VERSION_"]) + self.pick(RELATIONS)
        tests = [
            *[self.name()] * 5,
            self.string(),
            f"DEFINED {self.name()}",
            f"${{{self.pick(SWITCHES)}}}",
            f"COMMAND {self.pick([*self.callables, 'message'])}",
            f"DEFINED CACHE{{{self.pick(OPTIONS)}}}",
            f"{self.name()} STREQUAL {self.pick([self.constant(), self.string()])}",
            f"{self.name()} {relation} {self.pick(NUMBERS)}",
            f'{self.pick([self.name(), self.string()])} MATCHES "{self.pick(PATTERNS)}"',
            f"{self.pick([self.name(), self.string()])} IN_LIST {self.pick(LISTS)}",
        ]
        return negation + self.pick(tests)

    def cache_set(self, name: str, value: str) -> str:
        tail = self.pick(['STRING ""', 'BOOL ""', 'STRING "" FORCE', 'INTERNAL ""'])
        return f"set({name} {value} CACHE {tail})"

    def declaration(self, name: str) -> list[str]:
        if name in SETTINGS:
            return [f'set({name} {self.value()} CACHE STRING "")']
        if self.chance(0.7):
            return [f'option({name} "" {self.pick([*TRUTHS, "", self.string()])})']
        others = self.random.sample([other for other in SWITCHES if other != name], 2)
        terms = ";".join(self.pick(["", "NOT "]) + other for other in others[self.chance(0.5) :])
        terms = terms.replace(";", " OR ") if self.chance(0.2) else terms
        default, fallback = self.pick(TRUTHS), self.pick(TRUTHS)
        return [f'cmake_dependent_option({name} "" {default} "{terms}" {fallback})']

    def block(self, depth: int, length: int = 0) -> list[str]:
        simple = [self.assignment] * 4 + [self.list_command, self.string_command] * 2
        simple += [self.other_command, self.call, self.guard, self.exit]
        nested = [self.branch] * 4 + [self.loop, self.loop, self.inclusion, self.scope]
        lines: list[str] = []
        for _ in range(length or self.random.randint(1, 3)):
            if depth < 3 and self.chance(0.35):
                lines += self.random.choice(nested)(depth + 1)
            else:
                lines += self.random.choice(simple)()
        return lines

    def inner(
        self, write: Callable[[], list[str]], exits: list[str], names: list[str], is_scope: bool
    ) -> list[str]:
        """Writes a body, in which these exits and further variables exist."""
        outer = self.exits, self.locals, self.is_nested_scope
        self.exits, self.locals = exits, self.locals + names
        self.is_nested_scope |= is_scope
        lines = write()
        self.exits, self.locals, self.is_nested_scope = outer
        return [f"  {line}" for line in lines]

    def assignment(self) -> list[str]:
        name = self.pick(OPTIONS if self.chance(0.3) else VARIABLES + LISTS)
        option = self.pick(OPTIONS)
        parent = " PARENT_SCOPE" if self.is_nested_scope and self.chance(0.5) else ""
        commands = [f"set({name} {self.value()}{parent})"] * 6
        commands += [f"set({self.pick(LISTS)} {self.values()}{parent})"] * 2
        commands += [f"unset({name}{parent})", self.cache_set(option, self.value())]
        commands += [self.pick([f"unset({option} CACHE)", f'option({option} "" ON)'])]
        return [self.pick(commands)]

    def list_command(self) -> list[str]:
        name, result = self.pick(LISTS), self.pick(VARIABLES)
        change = self.pick(["TOUPPER", "STRIP", "APPEND .c", "PREPEND x", 'REPLACE "u" "v"'])
        commands = [f"list(APPEND {name} {self.values()})"] * 5 + [
            f"list(PREPEND {name} {self.values()})",
            f"list(REMOVE_ITEM {name} {self.constant()} {self.value()})",
            f"list({self.pick(['REMOVE_DUPLICATES', 'REVERSE', 'SORT', 'POP_BACK'])} {name})",
            f"list({self.pick(['LENGTH', 'POP_FRONT', 'POP_BACK'])} {name} {result})",
            f"list(FIND {name} {self.string()} {result})",
            f'list(JOIN {name} "+" {result})',
            f"list(SUBLIST {name} 0 2 {result})",
            f"list(INSERT {name} 0 {self.constant()})",
            f"list(TRANSFORM {name} {change})",
            f'list(FILTER {name} {self.pick(["IN", "EX"])}CLUDE REGEX "{self.pick(PATTERNS)}")',
        ]
        if self.chance(0.1):
            command = self.pick([f"GET {name} -1 {result}", f"REMOVE_AT {name} 0"])
            return [f"if({name})", f"  list({command})", "endif()"]
        return [self.pick(commands)]

    def string_command(self) -> list[str]:
        result, subject = self.pick(VARIABLES), self.string()
        operation = self.pick(["TOUPPER", "TOLOWER", "LENGTH", "STRIP", "MAKE_C_IDENTIFIER"])
        commands = [
            f"string({operation} {subject} {result})",
            f"string({self.pick(['APPEND', 'PREPEND', 'CONCAT'])} {result} {self.values()})",
            f'string(JOIN "," {result} {self.values()})',
            f'string(REPLACE "{self.pick([".", ";", "u", " "])}" ";" {result} {subject})',
            f'string(REGEX MATCH "{self.pick(PATTERNS)}" {result} {subject})',
            f'string(REGEX MATCHALL "{self.pick(["[0-9]+", "c.", "[A-Z]"])}" {result} {subject})',
            f'string(REGEX REPLACE "([0-9]+|u)" "(\\\\1)" {result} {subject})',
            f"string(SUBSTRING {subject} 0 {self.pick(['2', '-1'])} {result})",
            f'string(FIND {subject} "u" {result}{self.pick(["", " REVERSE"])})',
            f"string(COMPARE {self.pick(RELATIONS)} {subject} {self.string()} {result})",
            f'set({result} "${{CMAKE_MATCH_{self.pick(["0", "1", "2"])}}}")',
        ]
        return [self.pick(commands)]

    def other_command(self) -> list[str]:
        result, stored = self.pick(VARIABLES), self.pick(["kept", "other"])
        part = self.pick(["NAME", "NAME_WE", "NAME_WLE", "EXT", "LAST_EXT", "DIRECTORY"])
        piece = self.pick(["FILENAME", "STEM", "EXTENSION", "EXTENSION LAST_ONLY", "PARENT_PATH"])
        operator = self.pick(["+", "-", "*", "/", "%", "<<", "|", "&"])
        parsed = self.pick(["FAST", "KIND", "PARTS", "UNPARSED_ARGUMENTS"])
        words = [self.pick(["FAST", "KIND", "PARTS", self.constant()]) for _ in range(4)]
        commands = [
            [f'math(EXPR {result} "17 {operator} (2 + 1) * 2 - ~1")'],
            [f"get_filename_component({result} {self.pick(PATHS)} {part})"],
            [f"set(where {self.pick(PATHS)})", f"cmake_path(GET where {piece} {result})"],
            [f"set(USE_${{{self.pick(VARIABLES)}}} ON)", f"set({result} ${{USE_cpu}})"],
            [f'cmake_language(EVAL CODE "set({result} {self.constant()})")'],
            [f'separate_arguments({self.pick(LISTS)} UNIX_COMMAND "{" ".join(words)}")'],
            [f'string(CONFIGURE "@{self.pick(OPTIONS)}@ {self.constant()}" {result} @ONLY)'],
            [f'set({result} "$CACHE{{{self.pick(OPTIONS)}}}")'],
            [
                "cmake_policy(PUSH)",
                f"cmake_policy(VERSION {self.pick(VERSIONS)})",
                self.cache_set(self.pick(OPTIONS), self.constant()),
                "cmake_policy(POP)",
            ],
            [f"cmake_language(CALL set {result} {self.constant()})"],
            [f"cmake_policy(SET CMP0{self.pick(['077', '126'])} {self.pick(['OLD', 'NEW'])})"],
            [
                f"set_property(GLOBAL {self.pick(['', 'APPEND'])} PROPERTY {stored} {self.value()})",
                f"get_property({result} GLOBAL PROPERTY {stored})",
            ],
            [
                f'cmake_parse_arguments(got FAST KIND "PARTS" {" ".join(words)} {self.value()})',
                f"set({result} ${{got_{parsed}}})",
            ],
        ]
        return self.random.choice(commands)

    def guard(self) -> list[str]:
        kind = self.pick(["FATAL_ERROR", "FATAL_ERROR", "SEND_ERROR"])
        condition = f"{GUARD_FLAG} AND {self.name()} AND ({self.condition()})"
        return [f"if({condition})", f'  message({kind} "{self.fresh("refusal_")}_")', "endif()"]

    def exit(self) -> list[str]:
        if not self.exits:
            return self.assignment()
        return [f"if({self.condition()})", f"  {self.pick(self.exits)}()", "endif()"]

    def branch(self, depth: int) -> list[str]:
        heads = [f"if({self.condition()})"]
        heads += [f"elseif({self.condition()})" for _ in range(self.random.choice([0, 0, 1, 2]))]
        heads += ["else()"] if self.chance(0.5) else []
        lines: list[str] = []
        for head in heads:
            lines += [head, *self.inner(lambda: self.block(depth), self.exits, [], False)]
        return [*lines, "endif()"]

    def loop(self, depth: int) -> list[str]:
        name = self.fresh("each")
        exits = [*self.exits, "break", "continue"]
        body = self.inner(lambda: self.block(depth), exits, [name], False)
        if self.chance(0.2):
            head = [f"set({name} 0)", f"while({name} LESS 3 AND ({self.condition()}))"]
            return [*head, f'  math(EXPR {name} "${{{name}}} + 1")', *body, "endwhile()"]
        sources = [self.values(), f"IN LISTS {self.pick(LISTS)}", f"IN ITEMS {self.values()}"]
        source = self.pick([*sources, "RANGE 2", "RANGE 1 6 2"])
        if self.chance(0.1):
            name, source = f"{name} {name}_too", f"IN ZIP_LISTS {' '.join(LISTS)}"
        return [f"foreach({name} {source})", *body, "endforeach()"]

    def scope(self, depth: int) -> list[str]:
        propagated = f"PROPAGATE {self.pick(VARIABLES + LISTS)}" if self.chance(0.5) else ""
        body = self.inner(lambda: self.block(depth), self.exits, [], True)
        return [f"block({propagated})", *body, "endblock()"]

    def inclusion(self, depth: int) -> list[str]:
        name = self.fresh("part")
        is_folder = not self.locals and self.chance(0.5)
        body = self.inner(lambda: self.block(depth), ["return"], [], is_folder)
        self.files[f"{name}/CMakeLists.txt" if is_folder else f"{name}.cmake"] = text_of(body)
        if is_folder:
            return [f"add_subdirectory(${{CMAKE_SOURCE_DIR}}/{name} {name})"]
        if self.chance(0.2):
            self.files[f"{name}.cmake"] = text_of(
                [f"include_guard({self.pick(['', 'GLOBAL'])})", *body]
            )
        return [f"include(${{CMAKE_SOURCE_DIR}}/{name}.cmake)"]

    def definition(self) -> list[str]:
        kind, name = self.pick(["function", "macro"]), self.fresh("helper")
        exits = ["return"] if kind == "function" else []
        names = ["given", "ARGN", "ARGC", "ARGV0", "ARGV"]
        body = self.inner(lambda: self.block(1, 3), exits, names, kind == "function")
        parent = " PARENT_SCOPE" if kind == "function" else ""
        self.callables.append(name)
        result = f'  set(${{out}} "${{given}}"{parent})'
        if parent and self.chance(0.3):
            parsing = '  cmake_parse_arguments(PARSE_ARGV 1 got "" "cpu" "ON")'
            body = [parsing, "  set(given ${got_UNPARSED_ARGUMENTS} ${got_ON})", *body]
        return [f"{kind}({name} out given)", *body, result, f"end{kind}()"]

    def call(self) -> list[str]:
        if not self.callables:
            return self.assignment()
        rest = self.values() if self.chance(0.5) else ""
        return [f"{self.pick(self.callables)}({self.pick(VARIABLES)} {self.string()} {rest})"]


def text_of(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
