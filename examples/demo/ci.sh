#!/bin/sh
# Each command has a fault for flaglint to find.
cd "$(dirname "$0")"

python3 tools/build.py --minimal_build --build_wheel
python3 tools/build.py --parallel --define DEMO_USE_CDUA=ON --parallel
