//! Judges a configure's cache against CMake and the project.

mod builtins;
pub mod compilers;
mod cuda;
mod generator;
mod guards;
mod idle;
mod names;
mod openers;
mod ownership;
mod packages;
mod rivals;
mod unread;
mod values;
mod versions;
mod world;

pub use builtins::{BUILD_TYPES, documented_names, is_builtin, is_common};
pub use generator::{MULTI_CONFIG_NINJA, current_generators, generator_named};
pub use guards::{absent, blamed, flags_of};
pub use names::{restore_dashes, script_names};
pub use openers::reaches;
pub use ownership::{affinity, has_own_prefix};

use super::{Learnt, Setup};
use crate::languages::cmake::{Problem, ProblemKind};
use crate::model::{Fact, Fault, Limit, Severity, Syntax};
use crate::source::path;
use crate::tools::cmake::Command;

/// `learnt` is `None` for a project that is not in the tree.
pub(super) fn all(
    command: Command,
    setup: &Setup,
    learnt: Option<&Learnt>,
    limits: &mut Vec<Limit>,
) -> Vec<Fact> {
    let mut facts = generator::check(setup, learnt);
    facts.extend(values::check(command.project, setup, learnt));
    facts.extend(cuda::check(setup, learnt));
    facts.extend(versions::check(setup, learnt));
    facts.extend(names::check(command.project, setup, learnt, limits));
    facts.extend(learnt.iter().flat_map(|learnt| idle::check(command.project, setup, learnt)));
    facts.extend(learnt.and_then(|learnt| syntax_error(command, setup, learnt)));
    facts.extend(learnt.into_iter().flat_map(|learnt| unread::check(command, setup, learnt)));
    for fact in
        learnt.map(|learnt| guards::check(command.project, setup, learnt)).unwrap_or_default()
    {
        if !is_absorbed(&fact, &mut facts) {
            facts.push(fact);
        }
    }
    facts
}

/// A wrong name or value that the project also refuses or replaces is one fault. The finding that
/// can suggest the right one stays, and takes over the project's words.
fn is_absorbed(fact: &Fact, earlier: &mut [Fact]) -> bool {
    let flag = match fact {
        Fact::Refusal(guard) if guard.flags.len() == 1 => &guard.flags[0],
        Fact::Forced(forced) => &forced.flag,
        _ => return false,
    };
    let unknown = earlier.iter_mut().find_map(|other| match other {
        Fact::UnknownName(unknown) if unknown.flag.origin == flag.origin => Some(unknown),
        _ => None,
    });
    if let Some(unknown) = unknown.filter(|it| it.flag.name == flag.name && it.suggestion.is_some())
    {
        if matches!(fact, Fact::Refusal(_)) {
            unknown.severity = Severity::Error;
        }
        return true;
    }
    let same = earlier.iter_mut().find_map(|other| match other {
        Fact::WrongValue(wrong) if wrong.flag.origin == flag.origin => Some(wrong),
        _ => None,
    });
    let Some(wrong) = same.filter(|wrong| wrong.flag.name == flag.name) else { return false };
    if let Fact::Refusal(guard) = fact {
        let words = opening_words(&guard.message);
        wrong.consequence = Some(format!("the project stops: \"{words}\""));
        wrong.declared = Some(guard.span);
        wrong.severity = Severity::Error;
    }
    true
}

fn opening_words(message: &str) -> String {
    message.split_whitespace().take(40).collect::<Vec<_>>().join(" ")
}

/// CMake stops at once if it cannot read the top file.
fn syntax_error(command: Command, setup: &Setup, learnt: &Learnt) -> Option<Fact> {
    let top = path::join(setup.source.as_ref().filter(|_| setup.is_certain())?, "CMakeLists.txt");
    let is_in_top = |problem: &&Problem| command.project.sources.get(problem.span.file).path == top;
    let Problem { kind: ProblemKind::Syntax(message), span } =
        learnt.inventory.problems.iter().find(is_in_top)?
    else {
        return None;
    };
    Some(
        Fault::new(Syntax::Unparsed, *span, message)
            .so("CMake cannot configure the project")
            .into(),
    )
}
