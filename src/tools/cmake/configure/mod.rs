//! A configure: builds the cache in CMake's order, evaluates the project, and checks the result.

mod cache;
pub mod checks;
pub mod history;
mod hooks;
mod initial_cache;
mod location;
mod setup;

pub use cache::Cache;
pub use setup::Setup;

use std::sync::Arc;

use super::files::Lookup;
use super::{Command, artifacts, command_line, options, presets, sub_builds};
use crate::languages::cmake::{self, Inventory, Outcome, Subject};
use crate::model::{
    Detail, Layer, Limit, Medium, OptionState, Reference, Resolution, Setting, Value, Word,
};
use crate::project::Project;
use crate::schema::cmake::Mode;
use crate::source::{ReadError, TreePath, path, pattern};

/// What the project's code says about one configure.
pub struct Learnt {
    pub inventory: Arc<Inventory>,
    pub outcome: Arc<Outcome>,
}

pub(super) fn resolve(command: Command, mode: Mode, words: &[Word], detail: Detail) -> Resolution {
    let items = command_line::parse(mode, words);
    let mut setup = Setup::new(command, mode, &items, 0);
    let learnt = Learnt::of(command.project, &setup);
    let mut resolution = Resolution {
        project: setup.source.as_ref().map(TreePath::to_string),
        facts: command_line::check_flags(mode, &items, &setup.context),
        outputs: vec![artifacts::output(command.project, &setup, learnt.as_ref())],
        limits: Vec::from_iter(limit(command.project, &setup, learnt.as_ref())),
        ..Resolution::default()
    };
    resolution.outputs.extend(artifacts::build_files(&setup));
    checks::restore_dashes(&mut setup.facts, learnt.as_ref());
    resolution.facts.append(&mut setup.facts);
    let found = checks::all(command, &setup, learnt.as_ref(), &mut resolution.limits);
    resolution.facts.extend(found);
    checks::compilers::check(command, &setup, learnt.as_ref(), detail, &mut resolution);
    if let Some(learnt) = &learnt {
        resolution.facts.extend(sub_builds::withheld(&setup, learnt));
        resolution.forwards =
            sub_builds::of_project(command.project, command.invocation, &setup, learnt);
    }

    let catalogue = learnt
        .as_ref()
        .map(|learnt| options::catalogue(command.project, &learnt.inventory.subject));
    setup.cache.record(catalogue.as_deref(), &mut resolution);
    if let Some((learnt, catalogue)) = learnt.zip(catalogue) {
        if detail.lists_all_options() {
            let is_in_force = |name: &str| learnt.outcome.values.contains_key(name);
            for spec in catalogue.values().filter(|spec| is_in_force(&spec.name)) {
                let unset = || OptionState {
                    spec: spec.clone(),
                    value: Value::Unknown,
                    settings: Vec::new(),
                };
                resolution.options.entry(spec.name.clone()).or_insert_with(unset);
            }
        }
        for (name, state) in &mut resolution.options {
            // The evaluator gets a hook's path in another form than it was typed.
            if let Some(value) = learnt.outcome.values.get(name.as_str())
                && setup.hooks.iter().all(|(hook, _)| hook != name)
            {
                state.value.clone_from(value);
            }
        }
    }
    command_line::record_flags(mode, &items, &mut resolution);
    if mode == Mode::Workflow {
        record_bare_preset(&items, &mut resolution);
    }
    resolution
}

/// `--workflow NAME` is short for `--workflow --preset NAME`.
fn record_bare_preset(items: &[command_line::Item], resolution: &mut Resolution) {
    if let Some((flag, name)) = presets::named(presets::Kind::Workflow, items)
        && !resolution.options.contains_key("--preset")
        && let Some(option) = Mode::Workflow.flags().iter().find(|it| it.name() == "--preset")
    {
        let spec = Arc::new(options::of_tool_flag(Mode::Workflow, option));
        let meaning = name.known().map_or(Value::Unknown, |name| Value::Text(name.to_owned()));
        let (layer, value) = (Layer::command_line(), meaning.clone());
        resolution.set(&spec, Setting { flag, key: None, meaning, layer, extent: None }).value =
            value;
    }
}

fn limit(project: &Project, setup: &Setup, learnt: Option<&Learnt>) -> Option<Limit> {
    let Some(Learnt { inventory, outcome }) = learnt else {
        return Some(match setup.source.as_ref().and_then(|it| read_error(project, it)) {
            Some(cause) => Limit::Unreadable("its CMakeLists.txt".into(), cause.to_string()),
            None if setup.is_related => Limit::Related,
            None => Limit::Absent("its source folder".into()),
        });
    };
    let search = inventory.graph.is_none().then_some("a limit in the search for options");
    (outcome.exhausted.or(search).map(|limit| Limit::Stopped(format!("the project meets {limit}"))))
        .or_else(|| inventory.problems.first().map(|problem| Limit::SyntaxError(problem.span)))
        .or_else(|| setup.is_adopted.then_some(Limit::GuessedProject))
        .or_else(|| setup.cache.is_partial.then_some(Limit::UnseenSettings))
}

fn read_error(project: &Project, source: &str) -> Option<ReadError> {
    project.sources.load(&path::join(source, "CMakeLists.txt")).err()
}

impl Learnt {
    pub fn of(project: &Project, setup: &Setup) -> Option<Self> {
        let source =
            setup.source.as_ref().filter(|source| read_error(project, source).is_none())?;
        let found = |is_toolchain: bool| {
            setup.hooks.iter().filter_map(move |(name, lookup)| match lookup {
                Lookup::Found(file) if (name == "CMAKE_TOOLCHAIN_FILE") == is_toolchain => {
                    Some(file.to_string())
                }
                _ => None,
            })
        };
        let (extra, toolchain) = (found(false).collect(), found(true).next());
        let subject = Subject { extra, toolchain, ..Subject::project(source) };
        let inventory = subject.inventory(project);
        // Of a lone flag, an evaluation can tell only that the project has retired it.
        let is_needless = setup.context.medium == Medium::Mention
            && !setup.cache.fresh().any(|it| may_be_retired(project, &inventory, &it.name));
        let outcome = if is_needless {
            Arc::default()
        } else {
            cmake::evaluate(project, &subject, &setup.request())
        };
        Some(Self { inventory, outcome })
    }
}

/// Whether the code around a use of the name speaks of options that are on their way out.
fn may_be_retired(project: &Project, inventory: &Inventory, name: &str) -> bool {
    const REACH: usize = 200;
    let words = pattern!("(?i-u)depr|obsolet|no longer|removed|renamed");
    let is_current = inventory.declarations.get(name).is_some_and(|it| !words.is_match(&it.help));
    if is_current || checks::is_common(name) {
        return false;
    }
    let mut uses = inventory.references.iter().filter(|it| *it.name == *name);
    uses.any(|Reference { span, .. }| {
        let text = &project.sources.get(span.file).text;
        let start = text.floor_char_boundary((span.start as usize).saturating_sub(REACH));
        words.is_match(&text[start..text.floor_char_boundary(span.end as usize + REACH)])
    })
}
