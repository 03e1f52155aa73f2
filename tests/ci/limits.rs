//! Files that would expand without end are cut short, and say so.

use super::{PROJECT, WORKFLOW, workflow};
use crate::support::Tree;

/// All that `check` prints for the files, which has to name the typo `TERN_CDUA`.
#[track_caller]
fn printed(files: &[(&str, &str)]) -> String {
    let tree = Tree::new(files);
    tree.write("CMakeLists.txt", PROJECT);
    let output = tree.run(&["check", "--format", "concise"]);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.contains("TERN_CDUA"), "{printed}");
    printed
}

const TYPO: &str = "cmake -B build -DTERN_CDUA=ON";

#[test]
fn a_template_that_includes_itself_twice() {
    let again = "  - template: azure-pipelines.yml\n";
    let text = format!("steps:\n  - script: {TYPO}\n{again}{again}");
    assert!(printed(&[("azure-pipelines.yml", &text)]).contains("limit"));
}

#[test]
fn a_template_of_jobs_or_variables_that_includes_itself_twice() {
    let again = |name: &str| format!("  - template: {name}.yml\n").repeat(3);
    let pipeline = format!(
        "variables:\n{}jobs:\n  - job: a\n    steps: [script: {TYPO}]\n{}",
        again("v"),
        again("j")
    );
    let (variables, jobs) =
        (format!("variables:\n{}", again("v")), format!("jobs:\n{}", again("j")));
    printed(&[("azure-pipelines.yml", &pipeline), ("v.yml", &variables), ("j.yml", &jobs)]);
}

#[test]
fn an_action_and_a_workflow_that_call_themselves() {
    let action = format!(
        "runs:\n  using: composite\n  steps:\n    - run: {TYPO}\n      shell: bash\n    - uses: ./.github/a\n"
    );
    let calls =
        workflow("steps: [uses: ./.github/a]") + "  again:\n    uses: ./.github/workflows/ci.yml\n";
    assert!(printed(&[(".github/a/action.yml", &action), (WORKFLOW, &calls)]).contains("limit"));
}

#[test]
fn variables_and_jobs_that_refer_to_each_other() {
    let text = format!(
        "variables: {{ A: $B$B, B: $A$A }}\na:\n  extends: [b, b]\n  script: {TYPO} $A\nb:\n  extends: [a, a]\n"
    );
    printed(&[(".gitlab-ci.yml", &text)]);
}

#[test]
fn loops_within_loops_in_a_template() {
    let mut text = "parameters: { n: [1, 2, 3, 4, 5, 6, 7, 8, 9] }\nsteps:\n".to_owned();
    text += &format!("  - script: {TYPO}\n");
    for depth in 1..12 {
        text += &format!("{}- ${{{{ each i in parameters.n }}}}:\n", "  ".repeat(depth));
    }
    text += &format!("{}- script: cmake --version\n", "  ".repeat(12));
    assert!(printed(&[("azure-pipelines.yml", &text)]).contains("limit"));
}

#[test]
fn a_command_of_circleci_that_uses_itself() {
    let text = format!(
        "commands:\n  c:\n    steps: [c, c, c, c, c, run: {TYPO}]\njobs:\n  a:\n    steps: [c]\n"
    );
    printed(&[(".circleci/config.yml", &text)]);
}
