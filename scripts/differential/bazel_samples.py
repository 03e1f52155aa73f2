"""Seeded rc sets and command lines for bazel_rc.py. No flag here reaches a network."""

from __future__ import annotations

import random
from dataclasses import dataclass

SETTING_RULES = """\
def _nothing(ctx):
    return []

text = rule(implementation = _nothing, build_setting = config.string(flag = True))
switch = rule(implementation = _nothing, build_setting = config.bool(flag = True))
"""
SETTINGS = """\
load(":rules.bzl", "switch", "text")

text(name = "colour", build_setting_default = "none")

switch(name = "quick", build_setting_default = False)
"""
SETTING_DEFAULTS = {"//knobs:colour": "none", "//knobs:quick": False}

SWITCHES = ["keep_going", "stamp", "verbose_failures", "sandbox_debug", "force_pic", "subcommands"]
SWITCHES += ["cache_test_results", "experimental_strict_action_env", "check_visibility"]
VALUES = {
    "compilation_mode": ["opt", "dbg", "FastBuild"],
    "jobs": ["1", "3", "auto", "HOST_CPUS*.5"],
    "copt": ["-O2", "-Wall", "-DA=1", "--keep_going"],
    "linkopt": ["-lm", "-Wl,-rpath,$ORIGIN"],
    "define": ["a=1", "a=2", "b=x=y"],
    "action_env": ["TZ", "TZ=UTC", "LANG=C"],
    "test_env": ["A=1", "B"],
    "features": ["f", "-f", "g"],
    "test_output": ["errors", "ALL", "summary"],
    "test_tag_filters": ["-slow", "gpu,-manual"],
    "test_size_filters": ["small,medium", "-large"],
    "test_timeout": ["60", "1,2,3,4"],
    "flaky_test_attempts": ["default", "2", "//a/.*@3"],
    "remote_timeout": ["30", "2m"],
    "remote_download_outputs": ["all", "toplevel"],
    "deleted_packages": ["x", "y,z"],
    "modify_execution_info": ["Genrule=+a", "Javac=-b"],
    "strip": ["always", "never"],
}
SPELLINGS = ["-k", "-k-", "-s", "-c opt", "-j 2", "-t-", "--remote_download_minimal"]
SPELLINGS += ["--remote_download_toplevel", "--java_debug", "--enable_platform_specific_config"]
SPELLINGS += ["--noenable_platform_specific_config", "--enable_platform_specific_config"]
BUILD_SETTINGS = ["--//knobs:colour=red", "--@//knobs:colour=blue", "--//knobs:quick"]
BUILD_SETTINGS += ["--no//knobs:quick", "--//knobs:quick=yes"]
# What only an rc file's own splitting makes sense of.
QUOTED = ['--copt="-DB=x y"', "'--copt=-DC=#1'", r"--copt=-DD=\#2", "--copt=-DE=#3", "--copt ''"]
QUOTED += [r"--copt='C:\dir'", '--copt=""', "--copt='-DF=open", "# --stamp", "\\\n  --stamp"]
QUOTED += ["\\\r\n\t--nostamp", "\\\n  # gone \\\n  --force_pic", "\\ \n  --stamp"]
# Wrong in some releases or for some commands.
DOUBTFUL = ["--keep_goign", "--verbose-failures", "--nojobs", "--nostamp=1", "--stamp=on", "-j4"]
DOUBTFUL += ["--jobs=0", "-c=opt", "-ks", "--color=true", "--test_timeout=1,2", "--define=a"]
DOUBTFUL += ["--local_ram_resources=99", "--local_resources=cpu=1", "--action_env==TZ", "--copt"]
DOUBTFUL += ["--order_output=full", "--batch", "--stamp false", "--config=nowhere", "--", "--"]
DOUBTFUL += ["--flaky_test_attempts=11", "--//knobs:color=red", "--//knobs:colour", "--hue=green"]
DOUBTFUL += ["--flag_alias=hue=//knobs:colour", "--remote_download_minimal=false", "--nohue"]
DOUBTFUL += ["--experimental_remote_download_outputs=all", "--config one", "--no_stamp"]
CONFIGS = ["one", "two", "three", "linux"]
SECTIONS = ["build"] * 6 + ["common"] * 3 + ["test"] * 3 + ["always", "coverage", "run", "biuld"]


@dataclass
class Sample:
    files: dict[str, str]
    startup: list[str]
    command: str
    words: list[str]


def generate(seed: int) -> Sample:
    dice = Dice(seed)
    files = {name: dice.rc_file(dice.randint(1, 4)) for name in ("one.rc", "two.rc", "side.rc")}
    lines = [*dice.rc_file(dice.randint(2, 7)).split("\n\n")]
    lines += [f"build:{config} {dice.flag(True, [])}" for config in CONFIGS if dice.chance(0.9)]
    lines += [dice.import_line(name) for name in ("one.rc", "two.rc") if dice.chance(0.5)]
    if dice.chance(0.2):
        lines += ["build --flag_alias=hue=//knobs:colour"]
        lines += [f"{dice.choice(['build', 'test', 'build:one'])} --hue=green"]
    if dice.chance(0.2):
        files["one.rc"] += f"\n{dice.import_line(dice.choice(['two.rc', 'one.rc', 'gone.rc']))}\n"
        files["one.rc"] += dice.rc_file(1)
    dice.shuffle(lines)
    files[".bazelrc"] = dice.choice(["\n", "\n", "\r\n"]).join(lines) + "\n"
    files |= {"knobs/BUILD.bazel": SETTINGS, "knobs/rules.bzl": SETTING_RULES}

    startup = ["--bazelrc=side.rc"] if dice.chance(0.2) else []
    startup += ["--noworkspace_rc"] if dice.chance(0.03) else []
    typed = [dice.flag(False, CONFIGS) for _ in range(dice.randint(0, 4))]
    command = dice.choice(["build", "build", "build", "test", "test", "coverage"])
    return Sample(files, startup, command, " ".join(typed).split())


class Dice(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def rc_file(self, length: int) -> str:
        return "\n\n".join(self.rc_line() for _ in range(length))

    def rc_line(self) -> str:
        section, configs = self.choice(SECTIONS), CONFIGS
        if self.chance(0.5):
            position = self.randrange(len(CONFIGS))
            section += f":{CONFIGS[position]}"
            # Naming only later configs keeps most samples free of cycles.
            configs = CONFIGS if self.chance(0.1) else CONFIGS[position + 1 :]
        return " ".join([section, *(self.flag(True, configs) for _ in range(self.randint(1, 3)))])

    def import_line(self, name: str) -> str:
        folder = self.choice(["%workspace%/", ""])
        return f"{self.choice(['import', 'try-import'])} {folder}{name}"

    def flag(self, in_rc_file: bool, configs: list[str]) -> str:
        if self.chance(0.035):
            return self.choice(DOUBTFUL)
        if configs and self.chance(0.15 if in_rc_file else 0.4):
            return f"--config={self.choice(configs)}"
        if in_rc_file and self.chance(0.08):
            return self.choice(QUOTED)
        if self.chance(0.25):
            return self.choice(SPELLINGS + BUILD_SETTINGS)
        if self.chance(0.3):
            form = self.choice(["--{}", "--no{}", "--{}=yes", "--{}=F", "--{}=0"])
            return form.format(self.choice(SWITCHES))
        name = self.choice(list(VALUES))
        return f"--{name}{self.choice('== ')}{self.choice(VALUES[name])}"
