//! Paths in any tool's values that are a slip away from something in the tree.
//!
//! A value may name what a build has yet to make, so mere absence says nothing.

use crate::model::{
    Context, Fact, Fault, Flaw, Medium, Names, Resolution, Setting, Value, is_one_edit_apart,
};
use crate::project::Project;
use crate::source::{has_unknown, path};

pub fn misspelt(project: &Project, context: &Context, resolution: &Resolution) -> Vec<Fact> {
    // A log may be of another revision.
    if context.medium == Medium::Log {
        return Vec::new();
    }
    let is_faulted = |setting: &Setting| {
        let flag = Some(&setting.flag);
        resolution.facts.iter().any(|it| matches!(it, Fact::Fault(it) if it.flag.as_ref() == flag))
    };
    // Another path may start from anywhere, such as the folder to install into.
    let is_anchored = |it: &&str| path::is_absolute(it) || it.starts_with("../");
    let check = |setting: &Setting| {
        let Value::Text(value) = &setting.meaning else { return None };
        let mut paths = value.split([';', ',', '=', ' ']).filter(is_anchored);
        let (typed, meant) = paths.find_map(|it| correction(project, context, it))?;
        let fault = Fault::in_value(Flaw::MissingFile("path"), &setting.flag).showing(typed);
        let fault = fault.tolerated().remedy(format!("the tree has `{meant}`"));
        (!is_faulted(setting)).then(|| fault.into())
    };
    let settings = resolution.options.values().flat_map(|state| &state.settings);
    settings.filter(|it| it.flag.is_users()).filter_map(check).collect()
}

/// The absent tree path, and the one that is there but for one slip in one name.
fn correction(project: &Project, context: &Context, written: &str) -> Option<(String, String)> {
    const SHORTEST: usize = 5;
    let known = written.split_inclusive('/').take_while(|part| !has_unknown(part));
    let typed = context.locate(&known.collect::<String>()).in_tree()?;
    let files = &project.sources.files;
    let absent = path::upwards(&typed).take_while(|it| files.kind(it).is_none()).last()?;
    let (folder, name) = (path::parent(absent), path::file_name(absent));
    let is_slip = |other: &String| {
        name.len() >= SHORTEST
            && is_one_edit_apart(name, other)
            && path::extension(name) == path::extension(other)
            && !Names("build* install* output*").has(name)
            && !name.eq_ignore_ascii_case(other)
    };
    let rest = &typed[absent.len()..];
    let others = files.list(folder).into_iter().filter(is_slip);
    let mut meant = others.map(|other| path::join(folder, &other) + rest);
    // A folder alone may be one to make, beside another of nearly that name.
    let is_there =
        |it: &String| project.sources.is_file(it) || !rest.is_empty() && files.kind(it).is_some();
    let meant = meant.find(is_there)?;
    let is_made = project.may_appear(&typed) || context.written.contains_key(&typed.absolute());
    (!is_made).then(|| (typed.to_string(), meant))
}
