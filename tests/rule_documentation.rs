//! Each rule's documentation is true, and docs/rules.md is made from it.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::Tree;

const INTRODUCTION: &str = "# Rules

A finding is an `error` when the real tool would stop, a `warning` when it goes on, and a `note`
when it is not this project's to fix. `flaglint rule NAME` prints the text below.
";

#[test]
fn each_wrong_example_gets_its_rule_and_each_right_one_is_clean() {
    let block =
        Regex::new(r"(?s)(Given|Wrong, in|Right)(?: `([^`]+)`)?:\n\n```\w*\n(.*?)```").unwrap();
    for (rule, text) in documentation() {
        let tree = Tree::new(&[]);
        let (mut path, mut examples) = (String::new(), 0);
        for found in block.captures_iter(&text) {
            path = found.get(2).map_or(path, |named| named.as_str().to_owned());
            tree.write(&path, &found[3]);
            if &found[1] == "Given" {
                continue;
            }
            examples += 1;
            let findings = tree.findings(&[]);
            let rules: Vec<_> =
                findings.iter().filter_map(|finding| finding.split(' ').nth(2)).collect();
            let expected = if &found[1] == "Right" { vec![] } else { vec![rule.as_str()] };
            assert_eq!(rules, expected, "{rule}: {}", &found[0]);
        }
        assert_eq!(examples, 2, "{rule}");
    }
}

#[test]
fn the_rules_page_is_current() {
    let sections =
        documentation().into_iter().map(|(rule, text)| format!("\n## {rule}\n\n{}\n", text.trim()));
    let page: String = std::iter::once(INTRODUCTION.to_owned()).chain(sections).collect();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test rules_page`");
}

/// Each rule's name and text, as the program prints them.
fn documentation() -> Vec<(String, String)> {
    let tree = Tree::new(&[]);
    let print = |arguments: &[&str]| String::from_utf8(tree.run(arguments).stdout).unwrap();
    let list = print(&["rule"]);
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    let body =
        |name: &str| print(&["rule", name]).trim_start_matches(&format!("# {name}")).to_owned();
    let rules: Vec<_> = names.map(|name| (name.to_owned(), body(name))).collect();
    assert_eq!(rules.len(), 17);
    rules
}
