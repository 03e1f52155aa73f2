//! What a driver's own code refuses, warns of and overwrites.

use super::{assert_finds, message, report, with_switches};
use crate::support::Tree;

#[test]
fn a_conflict_is_found_in_every_style() {
    let styles = [
        "if args.gpu and args.tiny:\n    parser.error('no')",
        "assert not (args.gpu and args.tiny), 'no'",
        "if sum([args.gpu, args.wheel, args.tiny]) > 1:\n    sys.exit('no')",
        "if len([n for n in ('gpu', 'wheel', 'tiny') if getattr(args, n)]) > 1:\n    sys.exit(2)",
        "for a, b in [('gpu', 'tiny')]:\n    if vars(args)[a] and vars(args)[b]:\n        raise SystemExit(f'{a}, {b}')",
        "errors = []\nif args.gpu and args.tiny:\n    errors.append('no')\nif errors:\n    parser.error('; '.join(errors))",
        "def main():\n    if args.gpu and args.tiny:\n        logging.error('no')\n        return 1\n    return 0\nsys.exit(main())",
        "def valid():\n    if args.gpu and args.tiny:\n        print('no')\n        return False\n    return True\nif not valid():\n    sys.exit(1)",
        "def require(holds):\n    if not holds:\n        raise RuntimeError('no')\nrequire(not args.gpu or not args.tiny)",
        "match args.gpu, args.wheel, args.tiny:\n    case True, _, True:\n        parser.error('no')",
        "try:\n    if args.gpu and args.tiny:\n        raise ValueError('no')\nexcept ValueError as error:\n    sys.exit(str(error))",
        "from dataclasses import dataclass\n@dataclass\nclass Plan:\n    gpu: bool\n    tiny: bool\n    def __post_init__(self):\n        if self.gpu and self.tiny:\n            raise ValueError('no')\nPlan(args.gpu, args.tiny)",
        "class Build:\n    def __getattr__(self, name):\n        return getattr(args, name)\n    def run(self):\n        if self.gpu and self.tiny:\n            return 2\n        return 0\nsys.exit(Build().run())",
        "on = {name for name, value in vars(args).items() if value is True}\nif {'gpu', 'tiny'} <= on:\n    parser.error('no')",
        "on = set()\nif args.gpu: on.add('g')\nif args.tiny: on.add('t')\nif 'g' in on and 't' in on:\n    parser.error('no')",
        "if args.gpu:\n    os.environ['GPU'] = '1'\nelse:\n    os.environ['GPU'] = '0'\nif os.getenv('GPU') == '1' and args.tiny:\n    parser.error('no')",
    ];
    let mut wrong = Vec::new();
    for style in styles {
        let tree = with_switches(style, &[]);
        let found = message(&tree, "--gpu --tiny");
        let names_both =
            ["cannot be combined", "`--gpu`", "`--tiny`"].iter().all(|part| found.contains(part));
        if !names_both || !message(&tree, "--gpu").is_empty() {
            wrong.push(format!("{style}\n=> {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn blame_follows_an_implication() {
    let code = "if args.wheel:\n    args.bindings = True\nif args.bindings and args.tiny:\n    sys.exit('no')";
    let found = message(&with_switches(code, &[]), "--tiny --wheel");
    assert!(found.contains("`--tiny`") && found.contains("`--wheel`"), "{found}");
}

#[test]
fn the_rule_follows_from_the_flags_that_decide() {
    let tree = with_switches(
        r#"
if args.wheel and not args.bindings:
    parser.error("no")
speed = {"fast": 2, "slow": 1}[args.mode]
"#,
        &[],
    );
    assert_finds(
        &tree,
        &[
            ("--wheel --bindings --mode slow", ""),
            ("--wheel", "missing-option --wheel"),
            ("--mode quick", "invalid-value --mode"),
        ],
    );
}

#[test]
fn a_guard_that_may_not_fire_is_no_finding() {
    let doubts = [
        "if args.gpu and not os.getenv('CUDA_HOME'):\n    sys.exit('no')",
        "if os.getenv('DRY'):\n    sys.exit(0)\nif args.gpu:\n    sys.exit('no')",
        "try:\n    import cuda\nexcept ImportError:\n    if args.gpu:\n        sys.exit('no')",
        "try:\n    assert not args.gpu\nexcept AssertionError:\n    pass",
        "vars(args).update(load())\nif args.gpu and not args.tiny:\n    sys.exit('no')",
        "exec(open('local.py').read())\nif args.gpu and not args.tiny:\n    sys.exit('no')",
        "args = parser.parse_args(namespace=argparse.Namespace(**load()))\nif args.gpu and not args.tiny:\n    sys.exit('no')",
        "class Quiet:\n    def __enter__(self): pass\n    def __exit__(self, *_): return True\nwith Quiet():\n    assert not args.gpu",
        "if shutil.which('nvcc'):\n    args.tiny = True\nif args.gpu and not args.tiny:\n    sys.exit('no')",
        "class Plan:\n    @property\n    def tiny(self): return self.own\n    @tiny.setter\n    def tiny(self, value): self.own = not value\nplan = Plan()\nplan.tiny = True\nif args.gpu and plan.tiny:\n    sys.exit('no')",
    ];
    for code in doubts {
        assert_finds(&with_switches(code, &[]), &[("--gpu", "")]);
    }
}

#[test]
fn a_guard_stays_certain_after_an_unknown_failure() {
    let code = "if not shutil.which('cmake'):\n    sys.exit('install it')\nif args.gpu and args.tiny:\n    sys.exit('no')";
    assert!(message(&with_switches(code, &[]), "--gpu --tiny").contains("cannot be combined"));
}

#[test]
fn warnings_and_overwritten_flags() {
    let tree = with_switches(
        r#"
if args.bindings:
    warnings.warn("--bindings is deprecated")
if args.tiny:
    args.gpu = False
args.mode = args.mode.lower()
"#,
        &[],
    );
    assert_finds(
        &tree,
        &[
            ("--bindings", "deprecated-option --bindings"),
            ("--tiny --gpu", "ineffective-option --gpu"),
            ("--tiny --mode FAST", ""),
        ],
    );
}

#[test]
fn a_stop_that_no_flag_explains_is_counted_as_partial() {
    let report = report(&with_switches("raise RuntimeError('unfinished')", &[]), "check", "--gpu");
    assert_eq!(report["diagnostics"], serde_json::json!([]));
    assert_eq!(report["summary"]["partial"], 1);
}

#[test]
fn what_came_before_an_endless_loop_stands() {
    let code = "if args.gpu:\n    warnings.warn('--gpu is deprecated')\nwhile True:\n    pass";
    let report = report(&with_switches(code, &[]), "check", "--gpu");
    assert_eq!(report["diagnostics"][0]["rule"], "deprecated-option");
    assert_eq!(report["summary"]["partial"], 1);
}

#[test]
fn a_switch_that_is_reset_after_use_has_had_its_effect() {
    let uses = [
        "if args.wheel:\n    subprocess.run(['make', 'wheel'])\n    args.wheel = False",
        "if args.wheel:\n    os.environ['WHEEL'] = '1'\n    args.wheel = None",
        "subprocess.run(['make', f'WHEEL={args.wheel}'])\nargs.wheel = False",
    ];
    for code in uses {
        assert_finds(&with_switches(code, &[]), &[("--wheel", "")]);
    }
}

#[test]
fn the_option_that_is_missing_would_change_the_value() {
    let tree = super::driver(
        r#"
parser.add_argument("--gpu", action="store_true")
parser.add_argument("--lto", action="store_true", default=True)
parser.add_argument("--without-lto", dest="lto", action="store_false")
args = parser.parse_args()
assert not (args.gpu and args.lto)
"#,
        &[],
    );
    assert!(message(&tree, "--gpu").contains("needs `--without-lto`"));
    let none_of =
        "if not [name for name in ('gpu', 'tiny') if getattr(args, name)]:\n    sys.exit(1)";
    assert!(message(&with_switches(none_of, &[]), "").contains("needs `--gpu` or `--tiny`"));
}

#[test]
fn a_handled_failure_that_may_come_first_hides_no_crash() {
    let code = r#"
class BuildError(Exception): pass
try:
    if os.geteuid() == 0:
        raise BuildError("not as root")
    int(args.mode)
except BuildError:
    sys.exit(1)
"#;
    assert_finds(
        &with_switches(code, &[]),
        &[("--mode 2", ""), ("--mode two", "invalid-value --mode")],
    );
}

#[test]
fn a_last_handler_reports_the_one_failure_that_is_certain() {
    let code = r#"
try:
    if os.getenv("OFFLINE"):
        raise ValueError("no network")
    if args.tiny and args.gpu:
        raise ValueError("a tiny build has no GPU")
except ValueError as error:
    logging.error(str(error))
    sys.exit(1)
"#;
    let tree = with_switches(code, &[]);
    assert_finds(&tree, &[("--tiny", "")]);
    assert!(report(&tree, "check", "--tiny --gpu").to_string().contains("a tiny build has no GPU"));
}

#[test]
fn commands_of_one_driver_keep_their_own_variables() {
    let head =
        "import argparse, os, sys\nHERE = os.path.abspath(__file__)\nLEVEL = os.getenv('LEVEL')\n";
    let rest =
        "parser = argparse.ArgumentParser()\nparser.add_argument('--gpu', action='store_true')
if parser.parse_args().gpu and LEVEL == 'low':\n    sys.exit('--gpu needs a high level')\n";
    let script = "LEVEL=high python3 build.py --gpu\nLEVEL=low python3 build.py --gpu\n";
    let tree = Tree::new(&[("build.py", [head, rest].concat().as_str()), ("ci.sh", script)]);
    let found = tree.findings(&["ci.sh"]);
    assert!(matches!(&found[..], [only] if only.starts_with("ci.sh:2 error")), "{found:?}");
}
