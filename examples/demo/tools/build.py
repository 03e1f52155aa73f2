"""A small build driver, for trying flaglint."""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--parallel", action="store_true")
    parser.add_argument("--minimal_build", action="store_true")
    parser.add_argument("--enable_pybind", action="store_true")
    parser.add_argument("--build_wheel", action="store_true")
    parser.add_argument("--define", action="append", default=[])
    args = parser.parse_args()

    if args.build_wheel:
        args.enable_pybind = True
    if args.enable_pybind and args.minimal_build:
        parser.error("a minimal build has no Python bindings")

    python = "-DDEMO_PYTHON=" + ("ON" if args.enable_pybind else "OFF")
    extra = ["-D" + define for define in args.define]
    subprocess.run(["cmake", "-S", ".", "-B", "build", python, *extra], check=True)
    subprocess.run(["cmake", "--build", "build", *(["-j"] if args.parallel else [])], check=True)
    if args.build_wheel:
        subprocess.run([sys.executable, "-m", "pip", "wheel", ".", "-w", "dist"], check=True)


if __name__ == "__main__":
    main()
