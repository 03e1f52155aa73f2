//! How argparse reads a command line.

use super::{assert_finds, driver, message, value};
use crate::support::Tree;

const OPTIONS: &str = r#"
parser.add_argument("-j", "--jobs", type=int, default=1)
parser.add_argument("-v", action="count")
parser.add_argument("--cflags")
parser.add_argument("--config", choices=["Debug", "Release"])
parser.add_argument("--configure", action="store_true")
parser.add_argument("--targets", nargs="+")
parser.add_argument("--lto", action=argparse.BooleanOptionalAction)
args = parser.parse_args()
"#;

#[test]
fn names_are_matched_exactly_and_then_by_prefix() {
    assert_finds(
        &driver(OPTIONS, &[]),
        &[
            ("--config Debug --configu --tar a -vvj4", ""),
            ("--conf Debug", "unknown-option --conf"),
            ("--jbos 4", "unknown-option --jbos"),
            ("--no_lto", "unknown-option --no_lto"),
            ("—lto", "malformed-argument —lto"),
            ("--targets a –lto", "malformed-argument –lto"),
        ],
    );
}

#[test]
fn values_are_told_from_options() {
    assert_finds(
        &driver(OPTIONS, &[]),
        &[
            ("--cflags=-O2 --jobs -1", ""),
            ("--cflags -O2~-g", ""),
            ("--cflags -O2", "invalid-value --cflags"),
            ("--jobs 4.0", "invalid-value --jobs"),
            ("--config debug", "invalid-value --config"),
            ("--targets=a b", "malformed-argument b"),
            ("--lto=1", "invalid-value --lto"),
        ],
    );
}

#[test]
fn only_stored_values_replace_each_other() {
    assert_finds(
        &driver(OPTIONS, &[]),
        &[
            ("-v -v", ""),
            ("-j4 --jobs 4", "duplicate-option --jobs"),
            ("--lto --no-lto", "overridden-option --lto"),
        ],
    );
}

#[test]
fn an_option_of_another_system_says_so() {
    let code = "if os.name == 'nt':\n    parser.add_argument('--toolset')\nparser.parse_args()";
    let workflow = |runner: &str| {
        format!(
            "on: push\njobs:\n  a:\n    runs-on: {runner}\n    steps:\n      - run: python build.py --toolset 14\n"
        )
    };
    let tree = driver(
        code,
        &[
            (".github/workflows/linux.yml", &workflow("ubuntu-latest")),
            (".github/workflows/windows.yml", &workflow("windows-latest")),
            ("anywhere.sh", "python build.py --toolset 14\n"),
        ],
    );
    assert_eq!(
        tree.findings(&[]),
        [".github/workflows/linux.yml:6 error unknown-option --toolset"]
    );
}

#[test]
fn subcommands_own_their_options() {
    let tree = driver(
        r#"
parser.add_argument("--quiet", action="store_true")
commands = parser.add_subparsers()
commands.required, commands.dest = True, "command"
commands.add_parser("make").add_argument("--release", action="store_true")
commands.add_parser("clean")
for command in commands.choices.values():
    command.add_argument("--root")
args = parser.parse_args()
"#,
        &[],
    );
    assert_finds(
        &tree,
        &[
            ("--quiet make --release --root .", ""),
            ("--quiet", "missing-option command"),
            ("make --quiet", "misplaced-option --quiet"),
            ("clean --release", "misplaced-option --release"),
            ("mkae", "invalid-value command"),
        ],
    );
    assert_eq!(value(&tree, "clean", "command"), r#""clean""#);
    assert!(message(&tree, "clean --release").contains("of `make`, not of `clean`"));
}

#[test]
fn intermixed_positionals_may_stand_apart() {
    let declare = "parser.add_argument('targets', nargs='+')\nparser.add_argument('-j')\n";
    let tree = driver(&format!("{declare}parser.parse_intermixed_args()"), &[]);
    assert_eq!(value(&tree, "a -j 4 b", "targets"), r#"["a","b"]"#);
    let tree = driver(&format!("{declare}parser.parse_args()"), &[]);
    assert_finds(&tree, &[("a -j 4 b", "malformed-argument b")]);
}

#[test]
fn an_unknown_word_may_hold_what_is_missing() {
    let code = "parser.add_argument('--out', required=True)\nparser.parse_args()";
    let script = "python build.py $FLAGS\npython build.py $FLAGS --uot x\npython build.py\n";
    assert_eq!(
        driver(code, &[("ci.sh", script)]).findings(&["ci.sh"]),
        ["ci.sh:2 error unknown-option --uot", "ci.sh:3 error missing-option --out"]
    );
}

#[test]
fn documents_may_hold_placeholders() {
    let findings = |flags: &str| -> Vec<String> {
        let page = format!("```sh\npython build.py {flags}\n```\n");
        let tree: Tree = driver(OPTIONS, &[("README.md", &page)]);
        tree.findings(&["README.md"])
    };
    assert_eq!(findings("--config config --jobs N"), [""; 0]);
    assert_eq!(findings("--config DEBUG"), ["README.md:2 error invalid-value --config"]);
}

#[test]
fn the_command_line_may_override_a_file_of_options() {
    let code = format!("parser.fromfile_prefix_chars = '@'{OPTIONS}");
    assert_finds(
        &driver(&code, &[("shared", "--jobs=2\n"), ("twice", "-j2\n-j2\n")]),
        &[
            ("@shared --jobs 4", ""),
            ("--jobs 4 @shared", "overridden-option --jobs"),
            ("@twice", "duplicate-option -j"),
        ],
    );
}

#[test]
fn a_driver_may_refuse_what_is_left_over() {
    let code = "parser.add_argument('--gpu')\n_, rest = parser.parse_known_args()\nif rest:\n    sys.exit(2)";
    assert_finds(&driver(code, &[]), &[("--gpu a", ""), ("--tpu a", "unknown-option --tpu")]);
}

#[test]
fn a_driver_may_need_an_optional_subcommand() {
    let parse = "parser.add_subparsers().add_parser('make').set_defaults(run=print)\nargs = parser.parse_args()";
    for check in ["args.run()", "if not hasattr(args, 'run'):\n    sys.exit(1)"] {
        let tree = driver(&format!("{parse}\n{check}"), &[]);
        assert_finds(&tree, &[("make", ""), ("", "missing-option command")]);
    }
}

#[test]
fn repeats_among_choices_and_own_actions() {
    let code = r#"
class Upper(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, values.upper())
class Joined(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        namespace.path += values
parser.add_argument("--arch", action="append", choices=["arm", "x86"])
parser.add_argument("--cflag", action="append")
parser.add_argument("--name", action=Upper)
parser.add_argument("--path", action=Joined, default="")
parser.parse_args()
"#;
    assert_finds(
        &driver(code, &[]),
        &[
            ("--arch arm --arch x86 --cflag a --cflag a --path a --path b", ""),
            ("--arch arm --arch arm", "duplicate-option --arch"),
            ("--name a --name b", "overridden-option --name"),
        ],
    );
}

#[test]
fn a_file_to_read_must_be_there() {
    let code = "parser.add_argument('--spec', type=argparse.FileType())\nparser.parse_args()";
    assert_finds(
        &driver(code, &[]),
        &[("--spec build.py", ""), ("--spec -", ""), ("--spec no.txt", "invalid-value --spec")],
    );
}

#[test]
fn a_separator_before_unknown_words_is_not_left_over() {
    let code = "parser.add_argument('--mode')\nparser.add_argument('rest', nargs='*')\nparser.parse_args()";
    let script = "python3 build.py --mode fast -- $MORE\npython3 build.py --mood fast -- $MORE\n";
    let found = driver(code, &[("ci.sh", script)]).findings(&["ci.sh"]);
    assert_eq!(found, ["ci.sh:2 error unknown-option --mood"]);
}
