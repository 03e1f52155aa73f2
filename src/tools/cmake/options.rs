//! CMake's flags and a project's variables in the typed option model.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::configure::{Setup, checks};
use super::presets::{self, Kind};
use super::{Command, Form, form, script};
use crate::languages::cmake::{Declaration, Subject};
use crate::model::{
    Deprecation, Invocation, OptionSpec, OptionType, Reference, Repeat, Value, remark,
};
use crate::project::{Project, Table};
use crate::schema::cmake::{Mode, Takes, ToolFlag, VARIABLES};
use crate::source::path;

/// The variables that a project declares, in order.
pub type Catalogue = IndexMap<Arc<str>, Arc<OptionSpec>, FxBuildHasher>;

pub fn declared_options(project: &Project, file: &str) -> Option<Vec<Arc<OptionSpec>>> {
    if path::file_name(file) != "CMakeLists.txt" {
        return None;
    }
    let text = project.sources.load(file).ok()?.text.to_ascii_lowercase();
    let mut above = path::upwards(path::parent(file)).skip(1);
    let is_top = text.contains("cmake_minimum_required")
        || !above.any(|folder| project.sources.is_file(&path::join(folder, "CMakeLists.txt")));
    is_top.then(|| of_project(project, path::parent(file)))
}

pub fn references(project: &Project, file: &str) -> Option<Vec<Reference>> {
    declared_options(project, file)?;
    Some(Subject::project(path::parent(file)).inventory(project).references.to_vec())
}

pub fn available_options(project: &Project, invocation: &Invocation) -> Vec<Arc<OptionSpec>> {
    let invocation = &*script::innermost(invocation);
    let mode = match form(invocation) {
        Form::Mode(mode, _) => mode,
        Form::Query if invocation.words.is_empty() => Mode::Configure,
        _ => return Vec::new(),
    };
    let source =
        Setup::of(Command { project, invocation, earlier: &[] }, 0).and_then(|setup| setup.source);
    let mut options = Vec::new();
    if mode == Mode::Configure {
        options.extend(source.iter().flat_map(|source| of_project(project, source)));
        let declared = options.len();
        for name in checks::documented_names() {
            if options[..declared].iter().all(|known| known.name != *name) {
                options.push(of_variable(name, None));
            }
        }
    }
    let folder = source.or_else(|| {
        presets::working_folder(project, &invocation.context).map(|(_, folder)| folder)
    });
    for flag in mode.flags() {
        let mut spec = of_tool_flag(mode, flag);
        if let Some(folder) = folder.as_ref().filter(|_| flag.name() == "--preset") {
            spec.option_type =
                OptionType::Choice(presets::usable_names(project, folder, Kind::of(mode)));
        }
        options.push(Arc::new(spec));
    }
    options
}

fn of_project(project: &Project, source: &str) -> Vec<Arc<OptionSpec>> {
    catalogue(project, &Subject::project(source)).values().cloned().collect()
}

pub fn catalogue(project: &Project, subject: &Subject) -> Arc<Catalogue> {
    static CATALOGUES: Table<Subject, Catalogue> = Table::new(|project, subject| {
        let inventory = subject.inventory(project);
        let inputs = inventory.declarations.iter().filter(|(_, it)| it.cache_type != "INTERNAL");
        inputs
            .map(|(name, declaration)| (name.clone(), Arc::new(of_declaration(name, declaration))))
            .collect()
    });
    CATALOGUES.get(project, subject)
}

pub fn of_variable(name: &str, catalogue: Option<&Catalogue>) -> Arc<OptionSpec> {
    if let Some(declared) = catalogue.and_then(|catalogue| catalogue.get(name)) {
        return declared.clone();
    }
    let option_type = match name {
        "CMAKE_BUILD_TYPE" => OptionType::Choice(checks::BUILD_TYPES.map(str::to_owned).into()),
        "BUILD_SHARED_LIBS" => OptionType::Bool,
        _ if name.ends_with("_STANDARD") => {
            VARIABLES.choices.get(name).cloned().map(OptionType::Choice).unwrap_or_default()
        }
        _ => OptionType::Text,
    };
    Arc::new(OptionSpec { option_type, ..variable(name) })
}

fn variable(name: &str) -> OptionSpec {
    OptionSpec {
        name: name.to_owned(),
        spellings: vec![["-D", name].concat()],
        ..OptionSpec::default()
    }
}

fn of_declaration(name: &str, declaration: &Declaration) -> OptionSpec {
    let option_type = match declaration.cache_type.as_str() {
        _ if !declaration.choices.is_empty() => OptionType::Choice(declaration.choices.clone()),
        "BOOL" => OptionType::Bool,
        "PATH" | "FILEPATH" => OptionType::Path,
        _ => OptionType::Text,
    };
    let default =
        declaration.default.as_deref().map_or(Value::Unknown, |it| Value::Text(path::display(it)));
    let is_deprecated = remark::help_deprecates(&declaration.help, !declaration.choices.is_empty());
    let deprecation = is_deprecated.then(Deprecation::default);
    OptionSpec {
        option_type,
        default,
        deprecation,
        description: declaration.help.as_str().into(),
        declared: Some(declaration.span),
        ..variable(name)
    }
}

/// A configure's own flags keep their dashes, which sets them apart from its variables.
pub fn of_tool_flag(mode: Mode, flag: &ToolFlag) -> OptionSpec {
    let name = match mode {
        Mode::Configure | Mode::Workflow => flag.variable.as_deref().unwrap_or(flag.name()),
        _ => flag.name().trim_start_matches("--"),
    };
    let option_type = match flag.name() {
        _ if flag.takes == Takes::Nothing => OptionType::Bool,
        _ if !flag.choices.is_empty() => OptionType::Choice(flag.choices.clone()),
        "-G" => OptionType::Choice(checks::current_generators()),
        "--parallel" => OptionType::Integer,
        "-D" => OptionType::KeyValue,
        _ if flag.accumulates => OptionType::List,
        _ => OptionType::Text,
    };
    OptionSpec {
        name: name.to_owned(),
        spellings: flag.names.clone(),
        option_type,
        repeat: if flag.accumulates { Repeat::Accumulates } else { Repeat::LastWins },
        ..OptionSpec::default()
    }
}
