//! CMake and ctest.

mod accepted;
mod artifacts;
mod backend;
mod command_line;
mod configure;
mod faults;
mod files;
mod later_steps;
mod options;
mod own_code;
mod presets;
mod script;
mod spec;
mod spelling;
mod sub_builds;
mod words;

pub use accepted::accepted;
pub use spec::{CMAKE, CTEST};

use crate::model::{Detail, Invocation, Names, Pin, Resolution, Resolved, Word};
use crate::project::Project;
use crate::schema::cmake::Mode;
use crate::source::has_unknown;

pub(super) static BEHAVIOUR: super::Behaviour = super::Behaviour {
    specs: &[CMAKE, CTEST],
    resolve,
    jobs: |project, file| presets::jobs(project, file).or_else(|| own_code::jobs(project, file)),
    remedy: artifacts::remedy,
    declared_options: options::declared_options,
    references: options::references,
    named_sets: presets::named_sets,
    available_options: options::available_options,
};

/// A command, with all that its meaning depends on.
#[derive(Clone, Copy)]
struct Command<'a> {
    project: &'a Project,
    invocation: &'a Invocation,
    earlier: &'a [Resolved],
}

enum Form<'a> {
    /// The words after the one that selects the mode.
    Mode(Mode, &'a [Word]),
    Script,
    /// The words after `-E`.
    Utility(&'a [Word]),
    /// It prints something, or does something else in which no build flag has a part.
    Query,
}

pub fn resolve(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    detail: Detail,
) -> Resolution {
    let written = invocation.words.len();
    let mut invocation = script::innermost(invocation);
    if let Some(version) = project.config.cmake_version.clone() {
        let span = invocation.program.span().unwrap_or(invocation.span);
        invocation.to_mut().context.versions.set(CMAKE, Some(Pin { version, span }));
    }
    let invocation = &*invocation;
    let command = Command { project, invocation, earlier };
    let form = form(invocation);
    let own = match form {
        Form::Mode(mode, words) => command_line::account_for(mode, words),
        Form::Script => command_line::account_for(Mode::Configure, &invocation.words),
        Form::Utility(words) => {
            (words.iter().enumerate()).map(|(at, it)| at > 0 || !has_unknown(it)).collect()
        }
        Form::Query => invocation.words.iter().map(|word| !has_unknown(word)).collect(),
    };
    // The words before those select the mode, or wrap the command.
    let accounted = std::iter::repeat_n(true, written - own.len()).chain(own).collect();
    let resolution = match form {
        Form::Mode(mode @ (Mode::Configure | Mode::Workflow), words) => {
            configure::resolve(command, mode, words, detail)
        }
        Form::Mode(mode, words) => later_steps::resolve(command, mode, words),
        Form::Script => script::resolve(command),
        Form::Utility(words) => {
            script::resolve_utility(words, invocation.context.versions.of(CMAKE))
        }
        Form::Query => Resolution::default(),
    };
    Resolution { accounted, ..resolution }
}

fn form(invocation: &Invocation) -> Form<'_> {
    let words = invocation.words.as_slice();
    let after_first = words.get(1..).unwrap_or_default();
    match words.first().map(Word::as_str) {
        _ if invocation.tool == CTEST && words.iter().any(|word| is_query(word)) => Form::Query,
        _ if invocation.tool == CTEST => Form::Mode(Mode::Test, words),
        Some("--build" | "--install") if after_first.first().is_some_and(|it| is_query(it)) => {
            Form::Query
        }
        Some("--build") => Form::Mode(Mode::Build, after_first),
        Some("--install") => Form::Mode(Mode::Install, after_first),
        Some("--workflow") => Form::Mode(Mode::Workflow, after_first),
        Some("-E") => Form::Utility(after_first),
        None => Form::Query,
        // An unknown first word may select a mode, which only its flags can show.
        Some(first)
            if !first.starts_with('-')
                && has_unknown(first)
                && words.iter().any(is_for_building) =>
        {
            Form::Query
        }
        _ if words.iter().any(|word| is_query(word)) => Form::Query,
        _ if words.iter().any(|word| script::is_selector(word)) => Form::Script,
        _ => Form::Mode(Mode::Configure, words),
    }
}

fn is_for_building(word: &Word) -> bool {
    [Mode::Build, Mode::Install].iter().any(|mode| command_line::recognise(*mode, word).is_some())
        && command_line::recognise(Mode::Configure, word).is_none()
}

fn is_query(word: &str) -> bool {
    const QUERIES: Names = Names(
        "-h -H -help --help* -usage /? --version -version /V /version --open --find-package \
        --system-information --print-config-dir --list-presets --copyright",
    );
    QUERIES.has(command_line::name_of(word))
}
