//! The ways in which drivers declare their options.

use super::{assert_finds, driver, report, value};

/// Each of these drivers knows `--gpu`, and certainly not `--tpu`.
#[track_caller]
fn assert_declares_gpu(code: &str, command: &str) {
    let tree = driver(
        code,
        &[
            ("steps/__init__.py", ""),
            ("steps/gpu.py", "def add(p):\n    p.add_argument('--gpu', action='store_true')\n"),
        ],
    );
    let [right, wrong] = ["--gpu", "--tpu"].map(|flag| format!("{command} {flag}"));
    assert_finds(&tree, &[(&right, ""), (&wrong, "unknown-option --tpu")]);
}

#[test]
fn from_the_fields_of_a_dataclass() {
    assert_declares_gpu(
        r#"
from dataclasses import MISSING, dataclass, field, fields
@dataclass(frozen=True)
class Settings:
    gpu: bool = False
    jobs: int = field(default=2, metadata={"help": "how many"})
for f in fields(Settings):
    if f.type is bool:
        parser.add_argument(f"--{f.name}", action="store_true")
    else:
        parser.add_argument(f"--{f.name}", type=f.type, required=f.default is MISSING, **f.metadata)
settings = Settings(**vars(parser.parse_args()))
"#,
        "--jobs 3",
    );
}

#[test]
fn from_a_module_that_is_imported_by_name() {
    let code = "import importlib\nfor step in ['gpu']:\n    importlib.import_module(f'steps.{step}').add(parser)\nparser.parse_args()";
    assert_declares_gpu(code, "");
}

#[test]
fn from_classes_that_register_themselves() {
    let bases = [
        "class Command:\n    def __init_subclass__(cls, **rest):\n        super().__init_subclass__(**rest)\n        known.append(cls)\nevery = lambda: known",
        "class Command: pass\nevery = Command.__subclasses__",
        "class Meta(type):\n    def __init__(cls, name, bases, members):\n        known.append(cls)\nclass Command(metaclass=Meta): pass\nevery = lambda: known[1:]",
    ];
    for base in bases {
        let code = format!(
            r#"
known = []
{base}
class Make(Command):
    @staticmethod
    def configure(own):
        own.add_argument("--gpu", action="store_true")
commands = parser.add_subparsers()
for command in every():
    command.configure(commands.add_parser(command.__name__.lower()))
parser.parse_args()
"#
        );
        assert_declares_gpu(&code, "make");
    }
}

#[test]
fn from_decorators() {
    assert_declares_gpu(
        r#"
commands = parser.add_subparsers()
def command(*options):
    def register(function):
        own = commands.add_parser(function.__name__)
        for names, keywords in options:
            own.add_argument(*names, **keywords)
        own.set_defaults(run=function)
        return function
    return register
@command((["--gpu"], {"action": "store_true"}))
def make(args): pass
args = parser.parse_args()
args.run(args)
"#,
        "make",
    );
}

#[test]
fn after_words_are_taken_out_by_hand() {
    assert_declares_gpu(
        r#"
kept, words = [], iter(sys.argv[1:])
for word in words:
    if word == "--wrapper":
        wrapper = next(words)
    else:
        kept.append(word)
parser.add_argument("--gpu", action="store_true")
parser.parse_args(kept)
"#,
        "--wrapper ccache",
    );
}

#[test]
fn a_parser_that_is_not_known_in_full_refuses_no_name() {
    let openings = [
        "import plugins; plugins.extend(parser)",
        "parser._action_groups.pop().add_argument('--gpu')",
        "parser.add_argument(os.environ['NAME'])",
    ];
    for opening in openings {
        let report =
            report(&driver(&format!("{opening}\nparser.parse_args()"), &[]), "check", "--gpu");
        assert_eq!(report["diagnostics"], serde_json::json!([]), "{opening}");
        assert_eq!(report["summary"]["partial"], 1, "{opening}");
    }
}

#[test]
fn an_option_may_be_relaxed_after_it_is_declared() {
    let code = "parser.add_argument('--out', required=True)\nfor action in parser._actions:\n    action.required = False\nparser.parse_args()";
    assert_finds(&driver(code, &[]), &[("", "")]);
}

#[test]
fn types_and_actions_of_the_drivers_own() {
    let tree = driver(
        r#"
import enum
class Backend(enum.Enum):
    CPU = "cpu"
    def __str__(self):
        return self.value
class Pairs(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        if "=" not in values:
            raise argparse.ArgumentError(self, "expected KEY=VALUE")
        setattr(namespace, self.dest, values.split("="))
parser.add_argument("--backend", type=Backend, choices=list(Backend))
parser.add_argument("--set", action=Pairs)
parser.parse_args()
"#,
        &[],
    );
    assert_finds(
        &tree,
        &[
            ("--backend cpu --set a=b", ""),
            ("--backend gpu", "invalid-value --backend"),
            ("--set a", "invalid-value --set"),
        ],
    );
    assert_eq!(value(&tree, "--set a=b", "set"), r#"["a","b"]"#);
}

#[test]
fn help_deprecates_only_its_own_option() {
    let tree = driver(
        r#"
parser.add_argument("--old", help="The linker to use (deprecated).")
parser.add_argument("--kind", choices=["a", "b"], help="a, or b (deprecated)")
parser.add_argument("--keys", help="Keys: " + "x = anything. " * 30 + "y: this option is deprecated.")
parser.parse_args()
"#,
        &[],
    );
    assert_finds(&tree, &[("--old ld", "deprecated-option --old"), ("--kind a --keys x", "")]);
}

#[test]
fn options_lists_types_defaults_and_places() {
    let tree =
        driver("parser.add_argument('--jobs', type=int, default=4)\nparser.parse_args()", &[]);
    let listing = String::from_utf8(tree.run(&["options"]).stdout).unwrap();
    assert!(
        ["--jobs", "integer", "4", "build.py:4"].iter().all(|part| listing.contains(part)),
        "{listing}"
    );
}
