#!/usr/bin/env python3
"""Write the generated tables in schemas/cmake/ from real CMake installations.

    scripts/generate/cmake_tables.py [CMAKE...]

Each argument is a `cmake` program, oldest first. With none, the pinned releases are installed from
PyPI under target/. The tables hold names, types and versions, and none of CMake's prose.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Table = dict[str, Any]

REPOSITORY = Path(__file__).resolve().parents[2]
RELEASES = ["3.31.6", "4.5.1"]

# The manual's `program` sections, by the mode that they describe.
MODES = {
    "cmake": "configure",
    "cmake--build": "build",
    "cmake--install": "install",
    "cmake--workflow": "workflow",
    "ctest": "test",
    "ctest-dashboard": "test",
}
# These select a mode, or have a grammar of their own in the Rust code.
NOT_FLAGS = re.compile(r"--build|--install|--workflow|--find-package|-E|--|-W.*|-L\[.*|-LR\[.*")
# What the programs accept beyond their manuals, and what the manuals say in prose only.
FLAG_FACTS: dict[str, dict[str, Table]] = {
    "configure": {
        "-S": {"attached": True, "since": "3.13"},
        "-P": {"attached": True},
        "-B": {"attached": True},
        "-C": {"attached": True, "accumulates": True},
        "-D": {"attached": True, "accumulates": True},
        "-U": {"attached": True, "accumulates": True},
        "-G": {"attached": True, "variable": "CMAKE_GENERATOR"},
        "-A": {"attached": True, "variable": "CMAKE_GENERATOR_PLATFORM"},
        "-T": {"attached": True, "variable": "CMAKE_GENERATOR_TOOLSET"},
        "-H": {"attached": True, "takes": "one", "deprecated": "4.4", "replacement": "-S"},
        "-L": {"names": ["-L", "-LA", "-LH", "-LAH"]},
        "-LR": {"names": ["-LR", "-LRA", "-LRH", "-LRAH"], "takes": "one", "since": "3.31"},
        "-W": {"takes": "one", "accumulates": True},
        "--check-build-system": {"takes": "many"},
        "--check-stamp-file": {"takes": "one"},
        "--check-stamp-list": {"takes": "one"},
        "--regenerate-during-build": {},
        "--profiling-format": {"choices": ["google-trace"]},
        "--toolchain": {"variable": "CMAKE_TOOLCHAIN_FILE"},
        "--install-prefix": {"variable": "CMAKE_INSTALL_PREFIX"},
        "--preset": {"since": "3.19"},
        "--log-level": {
            "names": ["--log-level", "--loglevel"],
            "choices": ["ERROR", "WARNING", "NOTICE", "STATUS", "VERBOSE", "DEBUG", "TRACE"],
        },
        "--trace-format": {"choices": ["human", "json-v1"]},
        "--trace-source": {"accumulates": True},
        "--debug-find-pkg": {"accumulates": True},
        "--debug-find-var": {"accumulates": True},
        "--warn-uninitialized": {"replacement": "-Wuninitialized"},
        "--no-warn-unused-cli": {"replacement": "-Wno-unused-cli"},
    },
    "build": {
        "--parallel": {"attached": True},
        "--preset": {"since": "3.20"},
        "--target": {"accumulates": True},
        "--verbose": {"since": "3.14"},
        "--resolve-package-references": {"choices": ["on", "only", "off"]},
    },
    "install": {
        "--parallel": {"attached": True},
        "--component": {"takes": "many", "accumulates": True, "many_since": "4.4"},
    },
    "workflow": {"--preset": {"since": "3.25"}},
    "test": {
        "--parallel": {"attached": True},
        "--preset": {"since": "3.20"},
        "--dashboard": {"attached": True, "accumulates": True},
        "--group": {"names": ["--group", "--track"]},
        "--max-width": {"names": ["--max-width", "-W"]},
        "--tests-information": {"takes": "one"},
        "--extra-submit": {"accumulates": True},
        "--no-tests": {"choices": ["error", "ignore"], "exact_case": True},
        "--test-output-truncation": {"choices": ["tail", "middle", "head"], "exact_case": True},
        "--show-only": {"choices": ["human", "json-v1", "json-v1-raw"], "exact_case": True},
        "--show-line-numbers": {},
        "--test-model": {"choices": ["Continuous", "Experimental", "Nightly"]},
        "--test-action": {
            "accumulates": True,
            "choices": [
                *("All", "Start", "Update", "Configure", "Build", "Test"),
                *("Coverage", "MemCheck", "Notes", "ExtraFiles", "Upload", "Submit", "Done"),
            ],
        },
        "--build-and-test": {"takes": "many"},
        "--build-options": {"takes": "rest"},
        "--test-command": {"takes": "rest"},
        **{
            name: {"accumulates": True}
            for name in (
                *("--label-regex", "--label-exclude", "--overwrite", "--http-header"),
                *("--build-target", "--script", "--script-new-process", "--add-notes"),
            )
        },
    },
}
# The first release that reads each version of the presets format, from cmake-presets(7).
PRESET_RELEASES = [
    *["3.19", "3.20", "3.21", "3.23", "3.24", "3.25", "3.27", "3.28", "3.30", "3.31"],
    *["4.3", "4.4", "4.5"],
]
OLD_LANGUAGES = {"Java", "RC", "ASM", "ASM_ATT"}
# Releases before 3.17 read it.
OLD_VARIABLES = {"CMAKE_SH"}
# Documented names that exist only once the project names a package, itself or a module.
NEEDS_PROJECT = re.compile(r"<PackageName>|^<PROJECT-NAME>|^BUILD_TESTING$")
PLATFORM_INPUT = re.compile(r"ANDROID_|GHS_|ADSP_|OPENBSD_")

NAME = r"[A-Za-z][A-Za-z0-9_]*"
COMMAND = re.compile(r"^\s*(\w+)\s*\(((?:[^()]|\([^()]*\))*)", re.MULTILINE)


@dataclass
class Installation:
    program: Path
    root: Path
    version: str

    @classmethod
    def of(cls, program: Path) -> Installation:
        script = REPOSITORY / "target" / "cmake-root.cmake"
        script.parent.mkdir(exist_ok=True)
        script.write_text('message("${CMAKE_COMMAND}\n${CMAKE_ROOT}\n${CMAKE_VERSION}")')
        done = subprocess.run([program, "-P", script], check=True, capture_output=True, text=True)
        command, root, version = done.stderr.splitlines()
        return cls(Path(command), Path(root), version)

    def listing(self, subject: str) -> list[str]:
        output = subprocess.check_output([self.program, f"--help-{subject}-list"], text=True)
        return output.splitlines()

    def page(self, path: str) -> str:
        return (self.root / "Help" / path).read_text()


def main() -> None:
    programs = [Path(argument) for argument in sys.argv[1:]] or list(map(install, RELEASES))
    installations = [Installation.of(program) for program in programs]
    newest = installations[-1]
    versions = " and ".join(installation.version for installation in installations)
    tables = {
        "commands": commands(installations),
        "variables": variables(installations),
        "modules": modules(installations),
        "presets": {"releases": PRESET_RELEASES, "fields": preset_fields(newest)},
    }
    for name, table in tables.items():
        header = f"# Generated by scripts/generate/cmake_tables.py from CMake {versions}.\n"
        (REPOSITORY / "schemas" / "cmake" / f"{name}.toml").write_text(header + document(table))


def install(release: str) -> Path:
    folder = REPOSITORY / "target" / f"cmake-{release}"
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, "--target", folder, f"cmake=={release}"], check=True)
    return folder / "cmake" / "data" / "bin" / "cmake"


def commands(installations: list[Installation]) -> Table:
    newest = installations[-1]
    flags: dict[str, dict[str, Table]] = defaultdict(dict)
    tools: set[str] = set()
    for program, signature, body in manual_options(newest):
        if program == "cmake-E" and signature[0].islower():
            tools.add(signature.split()[0])
        elif program in MODES and (
            program == "ctest" or not NOT_FLAGS.fullmatch(signature.split()[0])
        ):
            flag = describe_flag(signature, body)
            if not any(
                flag["names"][-1] in known["names"] for known in flags[MODES[program]].values()
            ):
                flags[MODES[program]][flag["names"][0]] = flag
    for mode, facts in FLAG_FACTS.items():
        for name, more in facts.items():
            flags[mode].setdefault(name, {"names": [name]}).update(more)
    categories = [name.removeprefix("CMD_") for name in newest.listing("diagnostic")]
    return {
        "oldest": installations[0].version,
        "newest": newest.version,
        "tools": sorted(tools),
        "warnings": {
            "since": "4.4",
            "categories": [name.lower().replace("_", "-") for name in categories],
        },
        "flags": {mode: list(by_name.values()) for mode, by_name in flags.items()},
        "generators": list(generators(newest)),
    }


def manual_options(cmake: Installation) -> Iterator[tuple[str, str, str]]:
    shared = ".. program:: cmake\n" + cmake.page("manual/include/OPTIONS_BUILD.rst")
    text = shared + cmake.page("manual/cmake.1.rst") + cmake.page("manual/ctest.1.rst")
    program = ""
    for found in re.finditer(
        r"^\.\. (program|option):: (.*)\n((?:\s*\n| .*\n)*)", text, re.MULTILINE
    ):
        if found[1] == "program":
            program = found[2]
        else:
            yield program, found[2], found[3]


def describe_flag(signature: str, body: str) -> Table:
    names = set(re.findall(r"(?:^|, )(--?[\w.-]+)", signature))
    flag: Table = {"names": sorted(names, key=lambda name: (-len(name), name))}
    if "[=" in signature:
        flag["takes"] = "joined"
    elif re.match(r"[\w-]+ \[", signature):
        flag["takes"] = "optional"
    elif ">..." in signature:
        flag["takes"] = "many"
    elif "<" in signature:
        flag["takes"] = "one"
    if change := re.match(r"\s*\.\. (versionadded|deprecated):: (\S+)", body):
        flag["since" if change[1] == "versionadded" else "deprecated"] = change[2]
    return flag


def generators(cmake: Installation) -> Iterator[Table]:
    for page in sorted((cmake.root / "Help" / "generator").glob("*.rst")):
        name, text = page.stem, page.read_text()
        if "Extra Generators" in text:
            for variant in re.findall(rf"^``({name} - [^`]+)``", text, re.MULTILINE):
                yield {"name": variant, "deprecated": "3.27", **generator_traits(variant)}
            continue
        generator = {"name": name, **generator_traits(name)}
        if added := re.match(r".*\n-+\n\s*\.\. versionadded:: (\S+)", text):
            generator["since"] = added[1]
        if removed := re.search(r"removed\s+since\s+CMake\s+(\d+\.\d+)", text):
            generator["removed"] = removed[1]
        yield generator


def generator_traits(name: str) -> Table:
    is_ide = name.startswith(("Visual Studio", "Xcode"))
    traits = {
        "multi_config": is_ide or name.endswith("Multi-Config"),
        "platform": name.startswith(("Visual Studio", "Green Hills")),
        "toolset": is_ide or name.startswith("Green Hills"),
    }
    return {trait: True for trait, holds in traits.items() if holds}


def variables(installations: list[Installation]) -> Table:
    documented = {name for cmake in installations for name in cmake.listing("variable")}
    languages, internal, environment = set(OLD_LANGUAGES), set(OLD_VARIABLES), set()
    for cmake in installations:
        environment |= {page.stem for page in (cmake.root / "Help" / "envvar").glob("C*_*.rst")}
        for path in (cmake.root / "Modules").rglob("*.cmake*"):
            languages.update(re.findall(r"^CMakeDetermine(\w+)Compiler\.cmake$", path.name))
            code = re.sub(r"\$\{\w*(?i:lang)\w*\}|ASM\$\{ASM_DIALECT\}", "<LANG>", read(path))
            internal.update(re.findall(r"(?<![\w{])(?<!ENV\{)(CMAKE_[\w<>]*\w)(?![\w$<])", code))
            internal.update(re.findall(r"\$\{(CMAKE_[\w<>]+)\}", code))
            for tools in re.findall(r"APPEND _CMAKE_TOOL_VARS ([A-Z0-9_ ]+)", code):
                internal.update(f"CMAKE_{tool}" for tool in tools.split())
            if path.parent.name == "Platform":
                internal.update(filter(PLATFORM_INPUT.match, inputs(without_comments(code))))
        for template in (cmake.root / "Modules").glob("MacOSX*.plist.in"):
            internal.update(re.findall(r"\$\{(MACOSX_\w+)\}", read(template)))
        in_program = re.findall(rb"(?<=\0)CMAKE_\w*[A-Z](?=\0)", cmake.program.read_bytes())
        internal.update(name.decode() for name in in_program)
        # A target property takes its first value from the variable of its name.
        for page in (cmake.root / "Help" / "prop_tgt").glob("*.rst"):
            internal.update(re.findall(r"CMAKE_[A-Z_<>]*[A-Z>]", page.read_text()))
    environment = {
        name for name in environment - documented if name.endswith(("_LEVEL", "_FAILURE"))
    }
    of_project = set(filter(NEEDS_PROJECT.search, documented))
    documented = {generalise(name, languages) for name in documented - of_project}
    internal = {generalise(name, languages) for name in internal - environment} - documented
    return {
        "languages": sorted(languages),
        "environment_only": sorted(environment),
        "documented": words(documented),
        "internal": words(name for name in internal if re.fullmatch(r"(\w|<LANG>)+", name)),
        "choices": dict(standards(installations[-1])),
    }


def generalise(name: str, languages: set[str]) -> str:
    choice = "|".join(sorted(languages, key=len, reverse=True))
    is_generic = re.match(rf"CMAKE_(?!CUDA_|HIP_|Swift_|Fortran_|ISPC_)({choice})_", name)
    return re.sub(rf"^CMAKE_({choice})_", "CMAKE_<LANG>_", name) if is_generic else name


def standards(cmake: Installation) -> Iterator[tuple[str, list[str]]]:
    for page in sorted((cmake.root / "Help" / "prop_tgt").glob("*_STANDARD.rst")):
        if levels := re.findall(r"^``(\d+)``", page.read_text(), re.MULTILINE):
            yield f"CMAKE_{page.stem}", levels


def modules(installations: list[Installation]) -> Table:
    names: dict[str, set[str]] = defaultdict(set)
    uses: dict[str, set[str]] = defaultdict(set)
    for cmake in installations:
        folder = cmake.root / "Modules"
        public = set(cmake.listing("module"))
        for module in public:
            for text in module_texts(folder, module, public):
                code = without_comments(text)
                names[module] |= documented_variables(module, text)
                names[module] |= inputs(code)
                names[module] |= set(template_inputs(folder, code))
                uses[module] |= (set(loaded_by(code)) & public) - {module}
    table: Table = {}
    for module in sorted(names):
        own = {name for name in names[module] if not name.startswith("CMAKE_")}
        table[module] = {"inputs": " ".join(sorted(own))}
        if uses[module]:
            table[module]["uses"] = sorted(uses[module])
    return table


def documented_variables(module: str, text: str) -> set[str]:
    """A manual also quotes the keywords of its commands, and the variables of its examples."""
    quoted = re.findall(rf"``({NAME}_\w+)``", text)
    if not module.startswith(("Find", "CPack")):
        quoted = [name for name in quoted if name.lower().startswith(module[:5].lower())]
    return {*quoted, *re.findall(rf"variable:: ({NAME}_\w+)$", text, re.MULTILINE)}


def module_texts(folder: Path, module: str, public: set[str]) -> Iterator[str]:
    """The module's text, and that of the private files that it includes."""
    waiting, seen = [module], public.copy()
    while waiting:
        path = folder / f"{waiting.pop()}.cmake"
        if path.is_file():
            text = read(path)
            if "_PYTHON_PREFIX" in text:
                text = text.replace("${_PYTHON_PREFIX}", module.removeprefix("Find"))
            yield text
            found = set(loaded_by(without_comments(text))) - seen
            seen |= found
            waiting += found


def loaded_by(code: str) -> Iterator[str]:
    for command, arguments in COMMAND.findall(code):
        first = "".join(arguments.split()[:1]).strip('"')
        if command.lower() == "include":
            yield re.sub(r"^\$\{\w+\}/(Modules/)?|\.cmake$", "", first)
        elif command.lower() == "find_package":
            yield f"Find{first}"


def template_inputs(folder: Path, code: str) -> Iterator[str]:
    """The names in the templates that the code configures, as CTest's settings."""
    for name in re.findall(r"/([\w.]+\.in)\b", code):
        for path in (folder / name, folder.parent / "Templates" / name):
            if path.is_file():
                yield from re.findall(r"@([A-Z]\w*)@", read(path))


def inputs(code: str) -> set[str]:
    """The names that the code tests, expands or puts in the cache."""
    names = set(re.findall(rf"\$\{{({NAME})\}}", code))
    for command, arguments in COMMAND.findall(code):
        if command.lower() in ("if", "elseif"):
            names.update(re.findall(rf'(?<![\w"{{}}]){NAME}(?![\w"$])', arguments))
        elif (
            re.match(r"option|find_(?!package)|mark_as", command, re.IGNORECASE)
            or " CACHE " in arguments
        ):
            names.update(re.findall(rf"^\s*({NAME})(?![\w$])", arguments))
    operators = re.compile(
        r"VERSION_(LESS|GREATER|EQUAL).*|IN_LIST|IS_[A-Z_]+|\w+_EQUAL|ARG_.*|arg_.*"
    )
    return {
        name
        for name in names
        if "_" in name and not name.islower() and not operators.fullmatch(name)
    }


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def without_comments(text: str) -> str:
    return re.sub(r"#\[(=*)\[(?s:.*?)\]\1\]|^[ \t]*#(?!\[=*\[).*", "", text, flags=re.MULTILINE)


def preset_fields(cmake: Installation) -> Table:
    schema = json.loads(cmake.page("manual/presets/schema.json"))
    fields: Table = {}

    def visit(node: Table, path: str, version: int) -> None:
        field = fields.setdefault(path, {"types": [], "since": version})
        field["until"] = version
        if reference := node.get("$ref", "").rpartition("/")[2]:
            is_condition = reference.startswith("condition@")
            shapes = {"anyOf": [{"type": "boolean"}, {"type": "object"}]}
            visit(shapes if is_condition else schema["definitions"][reference], path, version)
        for alternative in node.get("anyOf", []) + node.get("oneOf", []):
            visit(alternative, path, version)
        kinds = node.get("type", [])
        field["types"] = sorted({*field["types"], *([kinds] if isinstance(kinds, str) else kinds)})
        # CMake takes any word as a cache type, whatever its schema says.
        if "enum" in node and not path.endswith("*.type"):
            field["choices"] = sorted({*field.get("choices", []), *node["enum"]})
        if "required" in node:
            field["required"] = node["required"]
        for key, child in node.get("properties", {}).items():
            if key != "$comment":
                visit(child, f"{path}.{key}".lstrip("."), version)
        for suffix, keyword in (("[]", "items"), (".*", "additionalProperties")):
            if isinstance(node.get(keyword), dict):
                visit(node[keyword], path + suffix, version)

    for root in schema["oneOf"]:
        visit(root, "", root["properties"]["version"]["const"])
    del fields[""]
    for field in fields.values():
        if field["until"] == len(PRESET_RELEASES):
            del field["until"]
    # CMake reads this field in every version that has build presets.
    fields["buildPresets[].resolvePackageReferences"]["since"] = fields["buildPresets"]["since"]
    return dict(sorted(fields.items()))


def words(names: Iterable[str]) -> str:
    return "".join(f"{name}\n" for name in sorted(names))


def document(table: Table) -> str:
    """TOML with one line for each entry."""
    is_flat = all(isinstance(value, dict) for value in table.values())
    sections = {} if is_flat else {k: v for k, v in table.items() if isinstance(v, dict)}
    lines = [entry(key, value) for key, value in table.items() if key not in sections]
    for name, section in sections.items():
        lines += ["", f"[{name}]", *(entry(key, value) for key, value in section.items())]
    return "\n".join(lines) + "\n"


def entry(key: str, value: object) -> str:
    return f"{key if re.fullmatch(NAME, key) else json.dumps(key)} = {literal(value)}"


def literal(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(entry(key, inner) for key, inner in value.items()) + " }"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {literal(item)},\n" for item in value) + "]"
    if isinstance(value, str) and "\n" in value:
        return f"'''\n{value}'''"
    return json.dumps(value)


if __name__ == "__main__":
    main()
