//! Small labelled projects, one JSON object a line.
//!
//! A model wrote the inputs. `oracle` names the real tool that was run to label one, or says that
//! it is model-labelled. Every expected finding must be there, and any other error or warning is
//! a false alarm unless it names an expected flag or one in `allow`. A flag in `unsure` must get a
//! finding, or keep a command from counting as checked in full.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::support::Tree;

#[derive(Deserialize)]
struct Case {
    id: String,
    files: BTreeMap<String, String>,
    command: Option<Vec<String>>,
    paths: Option<Vec<String>>,
    #[serde(default)]
    args: Vec<String>,
    expect: Vec<Expected>,
    #[serde(default)]
    unsure: Vec<String>,
    #[serde(default)]
    in_full: bool,
    #[serde(default)]
    allow: Vec<String>,
    #[serde(default)]
    forbid: Vec<Expected>,
    #[serde(default)]
    effective: BTreeMap<String, Value>,
    #[serde(default)]
    forwarded: BTreeMap<String, Value>,
}

#[derive(Debug, Deserialize)]
struct Expected {
    rules: Vec<String>,
    flag: String,
    path: Option<String>,
    line: Option<u64>,
    severity: Option<String>,
    help: Option<String>,
    /// `true` asks for a note, and `"either"` allows one.
    #[serde(default)]
    note: Value,
}

#[test]
fn cmake() {
    run_all(include_str!("cmake.jsonl"));
}

#[test]
fn evidence() {
    run_all(include_str!("evidence.jsonl"));
}

#[test]
fn semantics() {
    run_all(include_str!("semantics.jsonl"));
}

#[test]
fn openers() {
    run_all(include_str!("openers.jsonl"));
}

#[test]
fn argparse() {
    run_all(include_str!("argparse.jsonl"));
}

#[test]
fn bazel() {
    run_all(include_str!("bazel.jsonl"));
}

#[test]
fn hosts() {
    run_all(include_str!("hosts.jsonl"));
}

#[test]
fn public_bug_reports() {
    run_all(include_str!("reports.jsonl"));
}

#[test]
fn agreement_with_tools_and_services() {
    run_all(include_str!("exactness.jsonl"));
}

#[test]
fn chains() {
    run_all(include_str!("chains.jsonl"));
}

#[test]
fn flags_that_never_arrive() {
    run_all(include_str!("arrival.jsonl"));
}

#[test]
fn silences() {
    run_all(include_str!("silences.jsonl"));
}

#[test]
fn meson_and_configure() {
    run_all(include_str!("meson-configure.jsonl"));
}

#[test]
fn effects_of_valid_flags() {
    run_all(include_str!("effects.jsonl"));
}

fn run_all(lines: &str) {
    let cases: Vec<Case> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let named = |case: &Case| {
        problems(case)
            .into_iter()
            .map(|problem| format!("{}: {problem}", case.id))
            .collect::<Vec<_>>()
    };
    let problems: Vec<_> = cases.iter().flat_map(named).collect();
    assert!(!cases.is_empty() && problems.is_empty(), "{}", problems.join("\n"));
}

fn problems(case: &Case) -> Vec<String> {
    let files: Vec<_> =
        case.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let tree = Tree::new(&files);
    // The labels were made on Linux.
    let target: Vec<&str> = match &case.command {
        Some(command) => {
            ["--os", "linux", "--"].into_iter().chain(command.iter().map(String::as_str)).collect()
        }
        None => case.paths.iter().flatten().map(String::as_str).collect(),
    };
    let target: Vec<&str> = case.args.iter().map(String::as_str).chain(target).collect();
    let report = tree.json("check", &target);
    let found = report["diagnostics"].as_array().unwrap();

    let missed = case
        .expect
        .iter()
        .filter(|expected| !found.iter().any(|finding| expected.matches(finding)));
    let false_alarms = found.iter().filter(|finding| case.is_false_alarm(finding));
    let mut problems: Vec<_> = missed.map(|expected| format!("missed {expected:?}")).collect();
    problems.extend(false_alarms.map(|finding| format!("false alarm {finding}")));
    let summary = &report["summary"];
    let is_in_full = summary["partial"] == 0 && summary["skipped"] == 0;
    let is_passed_over = |flag: &&String| is_in_full && !found.iter().any(|it| names(it, flag));
    let passed_over = case.unsure.iter().filter(is_passed_over);
    problems.extend(passed_over.map(|flag| format!("in full, with no word on {flag}")));
    if case.in_full && (!is_in_full || summary["commands"] == 0) {
        problems.push(format!("not checked in full: {summary}"));
    }
    if !case.effective.is_empty() || !case.forwarded.is_empty() {
        let explained = tree.json("explain", &target);
        problems.extend(wrong_values(&explained, &case.effective));
        problems.extend(wrong_values(&explained["forwarded"], &case.forwarded));
    }
    problems
}

fn wrong_values(explained: &Value, expected: &BTreeMap<String, Value>) -> Vec<String> {
    let compare = |(name, wanted): (&String, &Value)| {
        let value = &explained["options"][name]["value"];
        (as_text(value) != as_text(wanted)).then(|| format!("{name} is {value}, not {wanted}"))
    };
    expected.iter().filter_map(compare).collect()
}

fn as_text(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(as_text).collect(),
        Value::Number(number) => number.to_string().into(),
        other => other.clone(),
    }
}

fn names(finding: &Value, flag: &str) -> bool {
    ["flag", "message"]
        .iter()
        .any(|key| finding[key].as_str().is_some_and(|text| text.contains(flag)))
}

impl Case {
    fn is_false_alarm(&self, finding: &Value) -> bool {
        let expected = self
            .expect
            .iter()
            .filter(|expected| expected.note != true)
            .map(|expected| &expected.flag);
        let is_allowed =
            expected.chain(&self.allow).chain(&self.unsure).any(|flag| names(finding, flag));
        let is_forbidden = self.forbid.iter().any(|forbidden| forbidden.matches(finding));
        finding["severity"] != "note" && (is_forbidden || !is_allowed)
    }
}

impl Expected {
    /// A line pins the primary span; a path alone may be a related span's too.
    fn matches(&self, finding: &Value) -> bool {
        let is_in_path =
            |label: &Value| self.path.as_ref().is_none_or(|path| label["path"] == **path);
        let is_in_place = match self.line {
            Some(line) => finding["line"] == line && is_in_path(finding),
            None => {
                is_in_path(finding)
                    || finding["related"].as_array().into_iter().flatten().any(is_in_path)
            }
        };
        let help = finding["help"].as_str().unwrap_or_default();
        self.rules.iter().any(|rule| finding["rule"] == **rule)
            && names(finding, &self.flag)
            && (self.note == "either" || (finding["severity"] == "note") == (self.note == true))
            && self.severity.as_ref().is_none_or(|severity| finding["severity"] == **severity)
            && self.help.as_ref().is_none_or(|part| help.contains(part))
            && is_in_place
    }
}
