//! The rule `missing-artifact`.

use super::fault::{Wording, suggestion_or};
use super::timeline::{Shortfall, Timeline};
use super::{attribute, blame, branches};
use crate::model::{
    Artifact, Fault, Finding, Job, Need, Remedy, Resolved, Rule, Severity, quoted_list, spelt,
};
use crate::project::Project;
use crate::source::{Flag, Passage};
use crate::tools;

pub const DOCUMENTATION: &str = r#"A step expects a wheel, library, target or tests that the flags do not produce, or not there.

Such a job fails after the whole build, or passes without doing anything: `ctest` with no tests and
an upload with no files both succeed. flaglint names the flag that would produce the artifact, and
says so if the project would refuse it. Nothing is reported after a step that flaglint could not
follow and that may have made the file. A step that finds tests in another leg of its matrix draws
only a note.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(DEMO_TESTS "Build the tests" OFF)
if(DEMO_TESTS)
  enable_testing()
  add_test(NAME unit COMMAND true)
endif()
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build
ctest --test-dir build
```

Right:

```sh
cmake -S . -B build -DDEMO_TESTS=ON
ctest --test-dir build
```
"#;

pub(super) fn check(project: &Project, job: &Job, commands: &[Resolved]) -> Vec<Finding> {
    let shortfalls = Timeline::new(job, commands).shortfalls();
    let written = |position: usize| &commands[commands[position].driver.unwrap_or(position)];
    let describe = |(need, user, shortfall): (&Need, Option<usize>, Shortfall)| {
        let finding = match shortfall {
            // Nobody is known to choose both that build and this step.
            Shortfall::NotMade { .. }
                if user.is_some_and(|user| written(user).invocation.is_conjecture) =>
            {
                return None;
            }
            Shortfall::NotMade { by } => {
                let maker = &commands[by];
                let remedy =
                    tools::remedy(project, &maker.invocation, &commands[..by], &need.artifact);
                let is_drivers_need = user.is_some_and(|user| commands[user].driver.is_some());
                not_made(need, remedy, written(by), is_drivers_need)?
            }
            Shortfall::Unconfigured => unconfigured(need),
            Shortfall::Elsewhere { by, folder } => elsewhere(need, folder, written(by)),
        };
        Some(match user {
            Some(user) => attribute(finding, &written(user).invocation),
            None => Finding { commands: vec![need.span], ..finding },
        })
    };
    shortfalls.into_iter().filter_map(describe).collect()
}

/// A need of a driver's own making is the caller's fault only through a flag that the caller gave.
fn not_made(
    need: &Need,
    remedy: Option<Remedy>,
    maker: &Resolved,
    is_drivers_need: bool,
) -> Option<Finding> {
    let Remedy { flags, refused } = remedy.unwrap_or(Remedy { flags: Vec::new(), refused: None });
    // What a driver derives from a flag, it should itself live with.
    if is_drivers_need && !flags.iter().any(Flag::is_users) {
        return None;
    }
    let flags = blame::trace(&flags);
    let is_open = flags.is_empty() && !maker.invocation.optional.is_empty();
    if is_open || branches::could_change(&maker.invocation, &flags) {
        return None;
    }
    let (given, absent): (Vec<&Flag>, Vec<&Flag>) =
        flags.iter().partition(|flag| flag.origin.is_some());
    let culprit = given.iter().find(|flag| flag.is_users());
    if need.artifact == Artifact::Tests
        && need.severity < Severity::Error
        && culprit.is_some_and(|flag| opts_out(flag))
    {
        return None;
    }
    let span = if is_drivers_need { culprit?.span()? } else { need.span };
    let absent_names = blame::list(absent.iter().copied(), "and");
    let user = if is_drivers_need { "the driver" } else { "this step" };
    let mut message =
        format!("{user} {} {}, which the build does not make", need.verb, name(&need.artifact));
    if !given.is_empty() {
        message += &format!(" with {}", blame::list(given.iter().copied(), "and"));
    }
    if !absent.is_empty() {
        message += &format!(" without {absent_names}");
    }
    let mut finding =
        Finding::new(Rule::MissingArtifact, need.severity, span, message).label("finds nothing");
    finding.flag = flags.first().map(|flag| flag.name.clone());
    if let Some((rivals, guard)) = refused {
        let rivals = blame::trace(&rivals);
        finding.message +=
            &format!(", and adding that would be refused beside {}", blame::list(&rivals, "and"));
        finding = blame::label_all(finding, &rivals).related(guard, "would be refused here");
        finding = finding.help(format!(
            "drop this step, or make {} in a build of its own",
            name(&need.artifact)
        ));
    } else if matches!(need.artifact, Artifact::BuildFile(_)) {
        finding = finding.help("build with `cmake --build`, which suits every generator");
    } else if !absent.is_empty() {
        finding = finding.help(format!("add {absent_names} to the build, or drop this step"));
    } else if let Some(flag) = culprit {
        finding = finding.help(format!("change `{}`, or drop this step", spelt(flag)));
    }
    Some(blame::label_all(finding, given).related(maker.invocation.program.span(), "the build"))
}

/// One leg or branch may turn the tests off for itself, since the shared step then passes.
fn opts_out(flag: &Flag) -> bool {
    blame::is_one_of_several(flag)
        || flag.value_origin.as_ref().is_some_and(|value| value.came_through(Passage::Branch))
}

fn elsewhere(need: &Need, folder: &str, maker: &Resolved) -> Finding {
    let wanted = need.folder.as_deref().unwrap_or_default();
    let message = format!(
        "this step looks for {} in `{wanted}`, but the build uses `{folder}`",
        name(&need.artifact)
    );
    Finding::new(Rule::MissingArtifact, need.severity, need.span, message)
        .label("finds nothing")
        .related(maker.invocation.program.span(), "the build")
        .help(format!("look in `{folder}`"))
}

fn unconfigured(need: &Need) -> Finding {
    let folder = need.folder.as_deref().unwrap_or_default();
    let message =
        format!("this step needs a configured build in `{folder}`, but its job makes none");
    Finding::new(Rule::MissingArtifact, need.severity, need.span, message)
        .label("finds nothing")
        .help("each job starts afresh: configure in this one, or download the folder")
}

fn name(artifact: &Artifact) -> String {
    match artifact {
        Artifact::Wheel => "a wheel".to_owned(),
        Artifact::Library { name, shared: true } => format!("the shared library `{name}`"),
        Artifact::Library { name, shared: false } => format!("the static library `{name}`"),
        Artifact::Target(name) => format!("the target `{name}`"),
        Artifact::Tests => "tests".to_owned(),
        Artifact::Configuration(name) => format!("the configuration `{name}`"),
        Artifact::BuildFile(name) => format!("a `{name}`"),
        Artifact::BuildFolder => "a configured build".to_owned(),
    }
}

pub(super) fn word(fault: &Fault, artifact: &Artifact, made: &[String]) -> Wording {
    let message = format!("`{}` needs {}, but does not find it", fault.subject, name(artifact));
    let help = match made {
        [] => suggestion_or(fault, "correct the name"),
        _ => format!("use {}, or have the build make it", quoted_list(made, "or")),
    };
    Wording { rule: Rule::MissingArtifact, message, help, label: "finds nothing" }
}
