//! Whose command it is, for a tool whose project is a folder with one of its project files.

use crate::model::{Context, Invocation, Limit, Medium, Place, Severity, Tool};
use crate::project::Project;
use crate::source::{TreePath, path};

/// The project that a command builds.
pub struct Owner {
    pub folder: TreePath,
    /// The command's folders do not lead there, and its flags told.
    pub is_adopted: bool,
    /// The tool would certainly meet this project, and no other.
    pub is_certain: bool,
}

/// How many of a command's names a project declares, and how many neither it nor the tool knows.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub own: usize,
    pub strangers: usize,
    /// The flags that it would refuse, and that are no mere slips.
    pub misfits: usize,
}

/// The file that makes a folder of the tree a project.
pub fn project_file(project: &Project, tool: Tool, folder: &str) -> Option<String> {
    let mut files = tool.project_files.iter().map(|name| path::join(folder, name));
    files.find(|file| project.sources.load(file).is_ok_and(|it| (tool.starts_project)(&it.text)))
}

/// `places` are where the command may have its source, from each folder that it may run in.
pub fn owner(
    project: &Project,
    invocation: &Invocation,
    places: &[Place],
    affinity: impl Fn(&str) -> Affinity,
) -> Option<Owner> {
    let Invocation { tool, context, .. } = invocation;
    let file = project.sources.get(invocation.span.file);
    let is_project = |folder: &&TreePath| project_file(project, tool, folder).is_some();
    let folders =
        places.iter().filter_map(|it| if let Place::Tree(it) = it { Some(it) } else { None });
    // A helper's small project may lie between a script and the one that it means.
    let around = folders.clone().filter(|it| context.directory_is_guess && is_project(it));
    let around: Vec<_> = around.flat_map(|it| path::upwards(it).map(TreePath::new)).collect();
    if let Some(folder) =
        folders.chain(&around).filter(is_project).rev().max_by_key(|it| affinity(it).own)
    {
        let Affinity { own, strangers, misfits } = affinity(folder);
        let (is_guess, is_page) = (context.directory_is_guess, context.medium == Medium::Docs);
        // A page also tells how to build what its project needs, and seldom says where.
        let is_outnumbered = is_page && strangers > own + 1;
        let is_from_afar = path::parent(&file.path) != &**folder;
        let has_rival =
            context.has_other_projects() && strangers > 0 || is_from_afar && misfits > 0;
        let is_foreign = is_guess && (is_outnumbered || own == 0 && has_rival);
        let is_certain = !is_guess || !is_page && strangers <= own + 1;
        return (!is_foreign).then(|| Owner {
            folder: folder.clone(),
            is_adopted: false,
            is_certain,
        });
    }
    if places.iter().any(|place| is_in_other_project(context, place)) {
        return None;
    }
    // Names such as `tests` and `docs` are those of many projects, so a few prove nothing.
    let is_open = places.is_empty() || places.contains(&Place::Unknown);
    let fewest: usize = if is_open || context.medium == Medium::Log { 3 } else { 4 };
    let fits = |folder: &TreePath| {
        let Affinity { own, strangers, misfits } = affinity(folder);
        own.saturating_sub(misfits) >= fewest.max(3 * (strangers + misfits))
    };
    let start = if path::is_absolute(&file.path) { "" } else { path::parent(&file.path) };
    let folder = path::upwards(start).map(TreePath::new).filter(|it| is_project(&it)).find(fits)?;
    Some(Owner { folder, is_adopted: true, is_certain: false })
}

fn is_in_other_project(context: &Context, place: &Place) -> bool {
    let mut foreign = context.mounts.iter().filter(|mount| mount.tree_path.is_none());
    matches!(place, Place::Outside(folder) if foreign.any(|it| path::below(folder, &it.at).is_some()))
}

impl Owner {
    /// What keeps a command with this owner, or none, from being checked in full.
    pub fn limit(owner: Option<&Self>) -> Option<Limit> {
        match owner {
            None => Some(Limit::Absent("its source folder".to_owned())),
            Some(owner) => owner.is_adopted.then_some(Limit::GuessedProject),
        }
    }

    /// For a fault at which the tool stops in this project.
    pub fn severity(&self) -> Severity {
        if self.is_certain { Severity::Error } else { Severity::Warning }
    }
}

impl Affinity {
    /// Each name is the project's or not. The tool's own are left out.
    pub fn of(are_own: impl Iterator<Item = bool>) -> Self {
        let (own, strangers): (Vec<_>, Vec<_>) = are_own.partition(|is_own| *is_own);
        Self { own: own.len(), strangers: strangers.len(), misfits: 0 }
    }
}
