"""Writes projects of one shape and any size, for benchmark.py."""

from collections.abc import Iterable
from pathlib import Path

WORKFLOW_START = "on: push\njobs:\n  build:\n    runs-on: ubuntu-latest\n"


def write(folder: Path, name: str, lines: Iterable[str]) -> None:
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def project(folder: Path, options: int = 0, code: Iterable[str] = ()) -> None:
    (folder / ".git").mkdir(exist_ok=True)
    start = ["cmake_minimum_required(VERSION 3.21)", "project(demo C)", 'option(LEVEL "" OFF)']
    declared = [f'option(DEMO_{number} "" OFF)' for number in range(options)]
    write(folder, "CMakeLists.txt", [*start, *declared, *code])


def workflows(folder: Path, count: int) -> None:
    project(folder)
    for number in range(count):
        step = f"      - run: cmake -B build{number} -DLEVEL=ON && cmake --build build{number}"
        write(folder, f".github/workflows/{number}.yml", [f"{WORKFLOW_START}    steps:", step])


def rc_lines(folder: Path, count: int) -> None:
    project(folder)
    (folder / "MODULE.bazel").touch()
    lines = (f"build:config{number // 4} --define=key{number}=1" for number in range(count))
    write(folder, ".bazelrc", lines)


def log_lines(folder: Path, count: int) -> None:
    def line(number: int) -> str:
        output = f"[{number}/{count}] Building CXX object src/part{number}.cc.o"
        return "+ cmake -B build -DLEVEL=ON" if number % 10_000 == 0 else output

    project(folder)
    write(folder, "build.log", (f"2026-01-01T00:00:00.000Z {line(it)}" for it in range(count)))


def script_branches(folder: Path, count: int) -> None:
    """Independent branches, each of which adds a flag, in a script that ten legs call."""
    project(folder, 150, ['set(NAME "" CACHE STRING "")'])
    branches = (
        f'if [ -n "$E{number}" ]; then F="$F -DDEMO_{number % 150}=ON"; fi'
        for number in range(count)
    )
    write(folder, "build.sh", ["#!/bin/bash", 'F="-DNAME=$1"', *branches, "cmake -B build $F"])
    matrix = "    strategy:\n      matrix:\n        name: [a, b, c, d, e, f, g, h, i, j]"
    steps = "    steps:\n      - run: ./build.sh ${{ matrix.name }}"
    write(folder, ".github/workflows/ci.yml", [WORKFLOW_START + matrix, steps])


def cmake_branches(folder: Path, count: int) -> None:
    """Conditions that cannot be decided, each with a guard."""
    branch = (
        "if(DEFINED ENV{{E{0}}})\n  set(seen_{0} ON)\nendif()\n"
        'if(seen_{0} AND LEVEL)\n  message(FATAL_ERROR "not both")\nendif()'
    )
    project(folder, code=(branch.format(number) for number in range(count)))
    write(folder, "build.sh", ["cmake -B build -DLEVEL=ON"])


def options(folder: Path, count: int) -> None:
    """One command that gives them all."""
    uses = (
        f"if(DEMO_{number})\n  add_compile_definitions(D{number})\nendif()"
        for number in range(count)
    )
    project(folder, count, uses)
    flags = " ".join(f"-DDEMO_{number}=ON" for number in range(count))
    write(folder, "build.sh", [f"cmake -B build {flags}"])


def commands(folder: Path, count: int) -> None:
    """Distinct configures in one script."""
    project(folder, code=['set(NAME "" CACHE STRING "")', 'message(STATUS "${NAME}")'])
    lines = (f"cmake -B b{it} -DNAME=n{it} && cmake --build b{it}" for it in range(count))
    write(folder, "build.sh", lines)


def rejected_fixes(folder: Path, count: int) -> None:
    """Repeats whose removal would leave an empty word, each in a script of its own."""
    project(folder)
    for number in range(count):
        write(folder, f"s{number}.sh", rejected_fix(number))


def rejected_fixes_in_one_file(folder: Path, count: int) -> None:
    project(folder)
    write(folder, "build.sh", (line for number in range(count) for line in rejected_fix(number)))


def rejected_fix(number: int) -> list[str]:
    copies = [f'{name}{number}="-DLEVEL=ON"' for name in "XY"]
    return [*copies, f'cmake -B b{number} "$X{number}" "$Y{number}"']


def named_legs(folder: Path, count: int) -> None:
    """One long script picks the flags of each leg by its name, and the find modules are large."""
    features, packages = 60, 8
    searches = [
        f"if(DEMO_{number})\n  find_package(Part{number % packages})\nendif()\n"
        f"if(Part{number % packages}_FOUND)\n  add_library(part{number} part.c)\nendif()"
        for number in range(features)
    ]
    guard = 'if(DEMO_0 AND DEMO_1 AND DEMO_2)\n  message(FATAL_ERROR "choose two")\nendif()'
    search_path = "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)"
    project(folder, features, [search_path, guard, *searches, "enable_testing()", "add_test(t t)"])
    for number in range(packages):
        write(folder, f"cmake/FindPart{number}.cmake", find_module(f"Part{number}"))

    script = ["#!/bin/bash", "set -e", "flags=(-DLEVEL=ON)"]
    for number in range(features):
        script += [
            f'if [[ "$JOB_NAME" == *-f{number}-* ]]; then',
            f"  flags+=(-DDEMO_{number}=ON)",
            f'elif [[ "$JOB_NAME" =~ -no{number}- ]]; then',
            f"  flags+=(-DDEMO_{number}=OFF)",
            "fi",
            f'case "$JOB_NAME" in *-tool{number}-*) export TOOL{number}=1 ;; esac',
            f'if [ -n "$EXTRA{number % 12}" ]; then echo "extra"; ./prepare{number}; fi',
        ]
    script += ['cmake -B build "${flags[@]}"', "cmake --build build", "ctest --test-dir build"]
    write(folder, "ci/build.sh", script)

    def name(leg: int) -> str:
        chosen = sorted({(leg * step + step) % features for step in (1, 7, 11, 13, 17, 23)})
        return f"linux{leg}-" + "".join(f"f{number}-" for number in chosen)

    matrix = f"    strategy:\n      matrix:\n        name: [{', '.join(map(name, range(count)))}]"
    steps = (
        "    steps:\n      - run: ci/build.sh\n        env:\n          JOB_NAME: ${{ matrix.name }}"
    )
    write(folder, ".github/workflows/ci.yml", [WORKFLOW_START + matrix, steps])


def find_module(package: str) -> Iterable[str]:
    yield f"function(_{package}_try version)"
    for number in range(40):
        yield f"  find_program({package}_TOOL{number} NAMES tool{number}-${{version}})"
        yield f"  if({package}_TOOL{number})"
        yield f"    execute_process(COMMAND ${{{package}_TOOL{number}}} OUTPUT_VARIABLE said)"
        yield f'    set({package}_VERSION{number} "${{said}}" CACHE INTERNAL "")'
        yield "  endif()"
    yield "endfunction()"
    yield "foreach(version RANGE 1 12)"
    yield f"  _{package}_try(${{version}})"
    yield "endforeach()"
    yield "include(FindPackageHandleStandardArgs)"
    yield f"find_package_handle_standard_args({package} DEFAULT_MSG {package}_TOOL0)"
