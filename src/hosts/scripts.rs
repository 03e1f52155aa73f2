//! Scripts that nobody calls, and a command that is typed after `--`.

use super::Reading;
use crate::hosts::programs::PROGRAMS;
use crate::languages::ways::{
    Dialect, Way, into_jobs, names_build_program, reaches_build, run_command,
};
use crate::languages::{script, shell};
use crate::model::{Context, Handover, Job, Medium, Os, Word};
use crate::project::{Project, Table};
use crate::source::{SourceFile, Span, Text, path};

pub fn jobs(project: &Project, path: &str) -> Reading {
    let dialect = Dialect::of_file(project, path)?;
    Some(project.sources.load(path).map(|file| {
        if is_case_of_suite(project, &file) || !reaches_build(project, &file) {
            return Vec::new();
        }
        let mut way = Way::for_file(&PROGRAMS, project, &file, Medium::Script);
        way.context.os = (dialect == Dialect::Batch).then_some(Os::Windows);
        let ways = match dialect {
            Dialect::Shell => shell::run_uncalled(project, &file, way),
            _ => script::run(project, dialect, &Text::whole_file(&file), vec![way]),
        };
        into_jobs(ways, "")
    }))
}

/// Whether a script is one of a great many in its folder, and has no build and no flag of its own.
/// Each would run the suite's library again, which is checked by itself.
fn is_case_of_suite(project: &Project, file: &SourceFile) -> bool {
    const MOST_SCRIPTS: usize = 200;
    static IS_SUITE: Table<str, bool> = Table::new(|project, folder| {
        let names = project.sources.files.list(folder);
        names.iter().filter(|name| Dialect::of_extension(name).is_some()).count() > MOST_SCRIPTS
    });
    let is_flag =
        |word: &str| project.tools.flag_marks().any(|it| word.starts_with(it) && word != it);
    *IS_SUITE.get(project, path::parent(&file.path))
        && !names_build_program(project, &file.text)
        && !file.text.split([' ', '\t', '\n', '"', '\'', '=']).any(is_flag)
}

/// The ways through a command that was given after `--`.
pub fn typed_jobs(project: &Project, words: Vec<Word>, span: Span, context: Context) -> Vec<Job> {
    into_jobs(run_command(project, words, span, Way::new(&PROGRAMS, context)), "")
}

/// The ways through a command that a driver runs.
pub fn handover_jobs(project: &Project, handover: &Handover) -> Vec<Job> {
    let mut way = Way::new(&PROGRAMS, handover.context.clone());
    way.process.callers.clone_from(&handover.callers);
    into_jobs(run_command(project, handover.words.clone(), handover.span, way), "")
}
