//! The commands that a driver runs.

use super::{assert_finds, driver, message, report, with_switches};

const PROJECT: (&str, &str) = (
    "CMakeLists.txt",
    r#"cmake_minimum_required(VERSION 3.25)
project(demo NONE)
option(DEMO_GPU "" OFF)
option(DEMO_TINY "" OFF)
option(DEMO_DOCS "" OFF)
if(DEMO_GPU AND DEMO_TINY)
  message(FATAL_ERROR "Pick one")
endif()
"#,
);

const WORDS: &str = r#"
words = [f"-DDEMO_GPU={'ON' if args.gpu else 'OFF'}", "-DDEMO_TINY=%d" % args.tiny, "-DUNHEARD_OF=1"]
if os.getenv("CI"):
    words.append("-DCMAKE_VERBOSE_MAKEFILE=ON")
words += ["-D" + define for define in args.defines]
"#;

#[test]
fn cmake_is_followed_however_it_is_called() {
    let calls = [
        "subprocess.run(['cmake', '-S', '.', '-B', 'out', *words], check=True)",
        "subprocess.check_call([shutil.which('cmake') or 'cmake', Path(__file__).resolve().parent] + words, cwd='out')",
        "subprocess.call([os.environ.get('CMAKE', 'cmake'), '..'] + words, cwd='out')",
        "os.system('mkdir -p out && cd out && cmake .. ' + ' '.join(words))",
        "subprocess.run(shlex.join(['cmake', '-B', 'out', *words]), shell=True)",
        "os.chdir('out')\nsubprocess.Popen(shlex.split('cmake ..') + words).wait()",
        "def run(*command, **rest):\n    return subprocess.run([str(word) for word in command], **rest)\nrun('cmake', '-B', Path('out'), *words)",
        "class Line:\n    def __init__(self):\n        self.parts = ['cmake', '-B', 'out']\n    def __iadd__(self, more):\n        self.parts += more\n        return self\n    def __iter__(self):\n        return iter(self.parts)\nline = Line()\nline += words\nsubprocess.run(list(line))",
    ];
    let mut wrong = Vec::new();
    for call in calls {
        let tree = with_switches(&format!("{WORDS}{call}"), &[PROJECT]);
        let found = ["--gpu --tiny", "-D DEMO_DOSC=ON", "--gpu -D DEMO_DOCS=ON"]
            .map(|flags| message(&tree, flags));
        let names_both = found[0].contains("`--gpu`") && found[0].contains("`--tiny`");
        if !names_both || !found[1].contains("DEMO_DOSC") || !found[2].is_empty() {
            wrong.push(format!("{call}\n=> {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_command_that_may_not_run_answers_only_for_what_was_passed_through() {
    let call =
        "if not os.path.exists('/cache'):\n    subprocess.run(['cmake', '-B', 'out', *words])";
    let tree = with_switches(&format!("{WORDS}{call}"), &[PROJECT]);
    assert_eq!(message(&tree, "--gpu --tiny"), "");
    assert!(message(&tree, "-D DEMO_DOSC=ON").contains("DEMO_DOSC"));
}

#[test]
fn explain_gives_the_chain_to_a_forwarded_value() {
    let code = format!(
        "if args.wheel:\n    args.gpu = True\n{WORDS}subprocess.run(['cmake', '-B', 'out', *words])"
    );
    let tree = with_switches(&code, &[PROJECT]);
    assert_eq!(
        report(&tree, "explain", "--wheel")["forwarded"]["options"]["DEMO_GPU"]["value"],
        "ON"
    );
    let shown = tree.run(&["explain", "--", "python3", "build.py", "--wheel"]).stdout;
    assert!(String::from_utf8(shown).unwrap().contains("from --wheel, through gpu"));
}

#[test]
fn bazel_reads_the_rc_file_that_the_driver_writes() {
    let code = r#"
parser.add_argument("--bazel_options", action="append", default=[])
args = parser.parse_args()
with open(".configure.bazelrc", "w") as rc:
    for option in args.bazel_options:
        rc.write(f"build {option}\n")
subprocess.run(["bazel", "build", "//..."])
"#;
    let rc = "build:fast -c opt\nimport %workspace%/.configure.bazelrc\n";
    let files = [("MODULE.bazel", ""), (".bazelversion", "7.7.1"), (".bazelrc", rc)];
    assert_finds(
        &driver(code, &files),
        &[
            ("--bazel_options=--config=fast", ""),
            ("--bazel_options=--config=fats", "undefined-config --config"),
            ("--bazel_options=--keep_gonig", "unknown-option --keep_gonig"),
        ],
    );
}

#[test]
fn another_driver_gets_the_words_that_are_left() {
    let inner = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--out', required=True)\np.add_argument('--strip', action='store_true')\np.parse_args()";
    let code = "_, rest = parser.parse_known_args()\nsubprocess.run([sys.executable, 'tools/build_core.py', '--out', 'x', *rest])";
    assert_finds(
        &driver(code, &[("tools/build_core.py", inner)]),
        &[("--strip", ""), ("--stirp", "unknown-option --stirp")],
    );
}

#[test]
fn a_missing_wheel_names_the_flag_and_its_rival() {
    let code = r#"
if args.wheel and args.tiny:
    sys.exit("a tiny build has no bindings")
if args.wheel:
    subprocess.run([sys.executable, "setup.py", "bdist_wheel"])
"#;
    let missing = |flags: &str| {
        let script = format!("python3 build.py {flags}\npip install dist/*.whl\n");
        let report = with_switches(code, &[("ci.sh", &script)]).json("check", &["ci.sh"]);
        report["diagnostics"][0]["message"].as_str().unwrap_or("").to_owned()
    };
    assert_eq!(missing("--wheel"), "");
    assert!(missing("--gpu").ends_with("without `--wheel`"), "{}", missing("--gpu"));
    assert!(missing("--tiny").ends_with("refused beside `--tiny`"), "{}", missing("--tiny"));
}

#[test]
fn a_value_in_a_word_of_the_drivers_is_still_the_users() {
    let project = "project(demo NONE)\nset(MODE fast CACHE STRING \"\")\nset_property(CACHE MODE PROPERTY STRINGS fast slow)";
    let call = "subprocess.run(['cmake', '-B', 'out', f'-DMODE={args.mode}'])";
    let tree = with_switches(call, &[("CMakeLists.txt", project)]);
    assert_finds(&tree, &[("--mode slow", ""), ("--mode Slow", "invalid-value -DMODE")]);
}

#[test]
fn a_flag_that_did_not_prevent_a_word_is_not_missing() {
    let code = format!(
        "if args.bindings and not args.wheel:\n    args.gpu = True\n{WORDS}subprocess.run(['cmake', '-B', 'out', *words])"
    );
    assert!(
        message(&with_switches(&code, &[PROJECT]), "--bindings --tiny")
            .contains("cannot be combined")
    );
}

#[test]
fn a_definition_for_several_projects_needs_only_one_of_them() {
    let calls = "for source in ('vendor', '.'):\n    subprocess.run(['cmake', '-S', source, '-B', source + '/out'] + ['-D' + define for define in args.defines])";
    let vendor = ("vendor/CMakeLists.txt", "project(vendor NONE)\noption(ZIP \"\" OFF)");
    assert_finds(&with_switches(calls, &[PROJECT, vendor]), &[("-D ZIP=ON -D DEMO_DOCS=ON", "")]);
}

#[test]
fn the_drivers_own_words_are_checked_on_all_its_paths() {
    let code = r#"
line = ["bazel", *shlex.split(args.mode), "build"]
for name in ["--config=gone"] + [f"--define=x{number}=1" for number in range(20)]:
    if args.gpu:
        line.append(name)
text = ""
for index in range(line.index("build") + 1, len(line)):
    text += f"build {line[index]}\n"
Path(".configure.bazelrc").write_text(text if os.getenv("CI") else "")
subprocess.run(["bazel", "build", "//..."])
"#;
    let tree = with_switches(code, &[("MODULE.bazel", ""), (".bazelrc", "build:fast -c opt\n")]);
    assert_eq!(tree.findings(&["build.py"]), ["build.py:12 error undefined-config --config"]);
}

#[test]
fn generators_from_different_arms_never_meet() {
    let code = r#"
if args.gpu:
    extra = ["-G", "Ninja"]
elif args.tiny:
    extra = ["-A", "x64", "-G", args.mode]
else:
    extra = ["-T", "host=x64", "-A", "x64", "-G", args.mode, "-Wno-dev"]
subprocess.run(["cmake", "-S", ".", "-B", "out", "-DDEMO_DOSC=ON", *extra])
"#;
    let found = with_switches(code, &[PROJECT]).findings(&["build.py"]);
    assert_eq!(found, ["build.py:17 warning unknown-option -DDEMO_DOSC"]);
}
