//! Tells from a word or a text which tool it names.

use std::sync::OnceLock;

use regex::Regex;

use super::{Names, Tool};
use crate::source::path;

/// All the tools that flaglint knows.
pub struct Tools {
    all: Vec<Tool>,
    mention: OnceLock<Regex>,
    name_in_any_case: OnceLock<Regex>,
}

impl Tools {
    pub fn new(all: Vec<Tool>) -> Self {
        Self { all, mention: OnceLock::new(), name_in_any_case: OnceLock::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Tool> + Clone {
        self.all.iter().copied()
    }

    /// Those that a name alone tells. See [`super::ToolSpec::script_header`] for the others.
    fn installed(&self) -> impl Iterator<Item = Tool> + Clone {
        self.iter().filter(|tool| tool.script_header.is_none())
    }

    pub fn scripts(&self) -> impl Iterator<Item = Tool> {
        self.iter().filter(|tool| tool.script_header.is_some())
    }

    /// Whether a text is a script that a tool wrote.
    pub fn have_written(&self, text: &str) -> bool {
        // A project may put some code of its own before it.
        let head = &text[..text.floor_char_boundary(8 << 10)];
        self.iter().filter_map(|tool| tool.script_header).any(|header| head.contains(header))
    }

    pub fn programs(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.installed().flat_map(|tool| tool.programs).copied()
    }

    /// The tool that stands for the project's drivers.
    pub fn driver(&self) -> Tool {
        self.iter().find(|tool| tool.is_driver()).expect("one tool has no program")
    }

    /// The tool that a program's name or path stands for. Drivers are told by other means.
    pub fn of_program(&self, program: &str) -> Option<Tool> {
        let name = path::file_name(program);
        let name = name.strip_suffix(".exe").unwrap_or(name);
        let Some((stem, platform)) = name.split_once('-') else {
            return self.installed().find(|tool| tool.programs.contains(&name));
        };
        self.iter().find(|tool| {
            (tool.has_portable_releases
                && tool.programs.contains(&stem)
                // Any other word first names another program, as in `bazel-remote-…`.
                && Names("0* 1* 2* 3* 4* 5* 6* 7* 8* 9* linux-* darwin-* windows-*").has(platform)
                && Names("*-amd64 *-arm64 *-x86_64").has(platform))
                || tool.cross.as_ref().is_some_and(|cross| cross.wrappers.has(name))
        })
    }

    /// Whether a text may name a program or its variable. Prose, with its capital letter, does not.
    pub fn are_mentioned_in(&self, text: &str) -> bool {
        let both = || format!("{0}|{1}", self.alternatives(), self.alternatives().to_uppercase());
        self.mention.get_or_init(|| compile(&both())).is_match(text)
    }

    /// Whether a text may name a tool, or a file, variable or package that is named after one.
    pub fn are_hinted_in(&self, text: &str) -> bool {
        let any_case = || compile(&format!("(?i-u){}", self.alternatives()));
        self.name_in_any_case.get_or_init(any_case).is_match(text)
    }

    /// Whether a word starts like a tool that builds, or like a flag that gives one away.
    pub fn may_be_run_with(&self, word: &str) -> bool {
        self.installed().filter(|tool| !tool.is_driver() && !tool.runs_tests).any(|tool| {
            let mark = tool.source_folder.as_ref().and(tool.flag_mark);
            word.starts_with(tool.name) || mark.is_some_and(|mark| word.starts_with(mark))
        })
    }

    /// Whether a language, as a file's extension or a tag has it, is that of a tool.
    pub fn interpret(&self, language: &str) -> bool {
        self.iter().any(|tool| tool.is_interpreter && tool.programs.contains(&language))
    }

    /// Whether a text names a file that scripts write flags to.
    pub fn have_settings_in(&self, text: &str) -> bool {
        self.iter().filter_map(|tool| tool.settings_file).any(|name| text.contains(name))
    }

    pub fn flag_marks(&self) -> impl Iterator<Item = &'static str> {
        self.iter().filter_map(|tool| tool.flag_mark)
    }

    pub fn package_settings(&self) -> impl Iterator<Item = &'static str> {
        self.iter().flat_map(|tool| tool.package_settings).copied()
    }

    pub fn project_files(&self) -> impl Iterator<Item = &'static str> {
        self.iter().flat_map(|tool| tool.project_files).copied()
    }

    /// The programs, as a regular expression.
    pub fn alternatives(&self) -> String {
        self.programs().map(regex::escape).collect::<Vec<_>>().join("|")
    }
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the names are escaped")
}
