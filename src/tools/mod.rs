//! What each tool makes of a command, given the project.

mod argparse;
mod bazel;
mod cmake;
mod compilers;
mod configure;
mod described;
mod meson;
mod ownership;
mod paths;

use std::sync::{Arc, LazyLock};

use crate::model::{
    Artifact, Detail, Invocation, Job, NamedSet, OptionSpec, Reference, Remedy, Resolution,
    Resolved, Tool, Tools,
};
use crate::project::Project;

pub use argparse::exported_options;
pub use cmake::accepted;

/// Of those that claim a file, the first has it. Bazel gives references for any file.
static ALL: [&Behaviour; 5] = [
    &cmake::BEHAVIOUR,
    &argparse::BEHAVIOUR,
    &meson::BEHAVIOUR,
    &configure::BEHAVIOUR,
    &bazel::BEHAVIOUR,
];

pub static SPECS: LazyLock<Tools> =
    LazyLock::new(|| Tools::new(ALL.iter().flat_map(|it| it.specs).copied().collect()));

type Options = Vec<Arc<OptionSpec>>;

/// What a folder does for its tools. The functions of the same names below say what each means.
struct Behaviour {
    /// The first is the one whose options a project declares.
    specs: &'static [Tool],
    resolve: fn(&Project, &Invocation, &[Resolved], Detail) -> Resolution,
    jobs: fn(&Project, &str) -> Option<Vec<Job>>,
    remedy: fn(&Project, &Invocation, &[Resolved], &Artifact) -> Option<Remedy>,
    declared_options: fn(&Project, &str) -> Option<Options>,
    references: fn(&Project, &str) -> Option<Vec<Reference>>,
    named_sets: fn(&Project, &str) -> Option<Vec<NamedSet>>,
    available_options: fn(&Project, &Invocation) -> Options,
}

fn behaviour(tool: Tool) -> &'static Behaviour {
    ALL.iter().find(|it| it.specs.contains(&tool)).expect("every spec comes from the list")
}

/// `earlier` holds the commands that ran before this one in its job, forwarded ones too.
pub fn resolve(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    detail: Detail,
) -> Resolution {
    let resolve = |detail| {
        let mut resolution =
            (behaviour(invocation.tool).resolve)(project, invocation, earlier, detail);
        described::stand_in_for_source(project, invocation, &mut resolution);
        resolution
    };
    // A schema's implications may rest on defaults.
    let is_described = || described::driver(project, invocation).is_some();
    let mut resolution = resolve(detail);
    if detail == Detail::Check && resolution.project.is_none() && is_described() {
        resolution = resolve(Detail::Values);
    }
    let breaches =
        described::breaches(project, invocation, &resolution, || resolve(Detail::Values));
    resolution.facts.extend(breaches);
    resolution.facts.extend(paths::misspelt(project, &invocation.context, &resolution));
    resolution
}

/// The jobs that check a tool's own file (presets, an rc file, `setup.py`), if `path` is one.
pub fn jobs(project: &Project, path: &str) -> Option<Vec<Job>> {
    ALL.iter().find_map(|it| (it.jobs)(project, path))
}

/// Finds the flags that keep a command from making an artifact that it lists as absent.
pub fn remedy(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    artifact: &Artifact,
) -> Option<Remedy> {
    (behaviour(invocation.tool).remedy)(project, invocation, earlier, artifact).or_else(|| {
        invocation.tool.is_driver().then_some(())?;
        described::remedy(
            project,
            invocation,
            &resolve(project, invocation, earlier, Detail::Explain),
        )
    })
}

/// The options that a file declares, if it starts a project, or is an rc file or a driver.
pub fn declared_options(project: &Project, path: &str) -> Option<(Tool, Options)> {
    ALL.iter().find_map(|it| Some((it.specs[0], (it.declared_options)(project, path)?)))
}

/// Where those options are declared and read.
pub fn references(project: &Project, path: &str) -> Vec<Reference> {
    ALL.iter().find_map(|it| (it.references)(project, path)).unwrap_or_default()
}

/// The presets of a top CMakeLists.txt, or the configs of an rc file.
pub fn named_sets(project: &Project, path: &str) -> Vec<NamedSet> {
    ALL.iter().find_map(|it| (it.named_sets)(project, path)).unwrap_or_default()
}

/// Every option that a command could take. The choices of `--config` and `--preset` are the
/// project's configs and presets.
pub fn available_options(project: &Project, invocation: &Invocation) -> Options {
    (behaviour(invocation.tool).available_options)(project, invocation)
}
