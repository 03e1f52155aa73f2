//! Whether build commands are all that read a piece of text.
//!
//! Text reaches a command through variables, inputs and arguments. The interpreters follow only
//! what bears on a build, so each other mention of such a name may be a reader that they passed over.

use rustc_hash::FxHashSet;

use crate::graph::ResolvedJob;
use crate::model::{Edit, Invocation, Medium, Resolved, Setting};
use crate::project::{Project, search};
use crate::source::{Hop, Origin, Passage, SourceFile, Span, Text, path, pattern};
use crate::syntax::outline::Language;

pub const SCRIPTS: [&str; 7] = [".sh", ".bash", ".ps1", ".bat", ".cmd", ".yml", ".yaml"];
/// The ways in which scripts read or move their arguments.
const ARGUMENTS: &str =
    r"\$\{?[1-9@*#]|%~?[a-z]*[1-9*]|[$@]args\b|\b(shift|getopts)\b|\bfor \w+\s*(;|\n|do\b)";
/// The ways to read variables or inputs without naming them.
const WHOLESALE: &str = r"(?x) \$\{! | \beval\b | \bset\ -\w*a | allexport | \bdeclare\ -p
    | \b(set|declare|typeset)\ *[|>] | (?i:Get-Variable)
    | (\(|\{\{|\bin)\ *(inputs|parameters)\ *(\)|\}\})";
/// A reference that takes a part of a value by position or pattern, or the place of a whole script.
const INEXACT: &str = r"[\n#/]|%.*\}|[:\[] *-?[0-9$]";

pub struct Readers<'a> {
    project: &'a Project,
    /// Each piece of a command's words, with its command.
    uses: Vec<(Origin, &'a Resolved)>,
    /// The text that a command gets in its environment, where anything may read it.
    exported: FxHashSet<Span>,
    /// Where a name is put into a build command, or passed on towards one.
    sites: FxHashSet<Span>,
}

impl<'a> Readers<'a> {
    pub fn new(project: &'a Project, jobs: &'a [ResolvedJob]) -> Self {
        let (mut uses, mut exported) = (Vec::new(), FxHashSet::default());
        for command in jobs.iter().flat_map(|job| &job.commands) {
            let Invocation { words, context, .. } = &*command.invocation;
            exported
                .extend(context.environment.values().flat_map(Text::pieces).map(|it| it.1.span));
            if context.medium != Medium::Stored {
                uses.extend(words.iter().flat_map(Text::pieces).map(|it| (it.1, command)));
            }
        }
        // A branch's place is its condition, which is a reader of its own.
        let hops = uses.iter().flat_map(|(origin, _)| origin.hops());
        let sites = hops.filter(|it| it.passage != Passage::Branch).map(|it| it.span).collect();
        Self { project, uses, exported, sites }
    }

    /// The commands that get the edited text in a word.
    pub fn commands(&self, edit: &Edit) -> impl Iterator<Item = &'a Resolved> {
        self.uses.iter().filter(|(origin, _)| origin.span.overlaps(edit.span)).map(|it| it.1)
    }

    /// Whether every use of the edited text is as a flag of a build command.
    pub fn are_known(&self, edit: &Edit) -> bool {
        let file = self.project.sources.get(edit.span.file);
        let uses: Vec<_> = self.uses.iter().filter(|it| it.0.span.overlaps(edit.span)).collect();
        let hops: FxHashSet<_> = uses.iter().flat_map(|(origin, _)| origin.hops()).collect();
        let is_flag = |(origin, command): &&(Origin, &Resolved)| {
            (origin.hops().next().is_some() || command.invocation.span.contains(edit.span))
                && (!edit.replacement.is_empty() || is_repeat_in(command, edit.span))
        };
        (!uses.is_empty() || Language::of(&file) == Language::RcFile)
            && !self.exported.iter().any(|span| span.overlaps(edit.span))
            && uses.iter().all(is_flag)
            && hops.iter().all(|hop| self.leads_to_builds_only(hop, &file))
    }

    fn leads_to_builds_only(&self, hop: &Hop, edited: &SourceFile) -> bool {
        let file = self.project.sources.get(hop.span.file);
        let name = hop.name.rsplit('.').next().unwrap_or_default().trim_start_matches(['$', '@']);
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|each| each.is_alphanumeric() || "_-".contains(each));
        let is_site = |at: usize| {
            let place = file.span(at..at + 1);
            let line = file.text[file.line_range_at(at)].trim_start();
            let is_exact = |site: &Span| {
                hop.passage == Passage::Input
                    || !pattern!(INEXACT).is_match(&file.text[site.range()])
            };
            line.starts_with('#') || self.sites.iter().any(|it| it.contains(place) && is_exact(it))
        };
        let reads_wholesale = || pattern!(WHOLESALE).is_match(&file.text);
        match hop.passage {
            // Its values also name the job.
            Passage::Matrix => false,
            Passage::Argument if !is_name => {
                pattern!(ARGUMENTS).find_iter(&file.text).all(|it| is_site(it.start()))
            }
            _ if !is_name => false,
            Passage::Input => {
                let is_read = |at: &usize| file.text[..*at].ends_with(['.', '\'']);
                let is_passed_on = |at| is_site(at) || self.is_like_a_site(&file, at);
                let mut reads = mentions(&file.text, name).into_iter().filter(is_read);
                reads.all(is_passed_on) && !reads_wholesale()
            }
            // Outside a script, a variable is part of the environment of all that runs.
            Passage::Variable | Passage::Branch | Passage::Argument => {
                let mut all = mentions(&file.text, name).into_iter();
                matches!(Language::of(&file), Language::Shell | Language::PowerShell)
                    && file.id == edited.id
                    && all.all(|at| is_site(at) || is_assignment(&file, at, name))
                    && !reads_wholesale()
                    && !self.is_read_by_neighbour(&file, name)
            }
        }
    }

    /// A step that these jobs skip, with the same line as one that they run, passes the input on
    /// alike.
    fn is_like_a_site(&self, file: &SourceFile, at: usize) -> bool {
        let line = |at: usize| file.text[file.line_range_at(at)].trim();
        let mut sites = self.sites.iter().filter(|site| site.file == file.id);
        sites.any(|site| line(site.start as usize) == line(at))
    }

    /// Whether a file that may share the script's process mentions its variable.
    fn is_read_by_neighbour(&self, script: &SourceFile, name: &str) -> bool {
        let (sources, own_name) = (&self.project.sources, path::file_name(&script.path));
        let mut others = self.project.files_like(&[&SCRIPTS[..], &[".env"]].concat());
        others.retain(|it| **it != script.path && (is_script(it) || path::extension(it) == "env"));
        let reads = |other: &SourceFile| !mentions(&other.text, name).is_empty();
        let is_called_reader = |other: &&String| {
            script.text.contains(path::file_name(other))
                && sources.load(other).is_ok_and(|it| reads(&it))
        };
        let is_calling_reader = |other: &&String| {
            sources.load(other).is_ok_and(|it| it.text.contains(own_name) && reads(&it))
        };
        others.iter().any(is_called_reader)
            || search(own_name, || others.into_iter().find(is_calling_reader).cloned()).is_some()
    }
}

pub fn is_script(tree_path: &str) -> bool {
    SCRIPTS.iter().any(|ending| path::extension(tree_path) == &ending[1..])
}

/// Whether the command takes the text as a setting, and has another that says the same.
fn is_repeat_in(command: &Resolved, text: Span) -> bool {
    command.resolution.options.values().any(|state| {
        let is_it = |setting: &&Setting| setting.extent == Some(text);
        state.settings.iter().find(is_it).is_some_and(|own| {
            let mut others = state.settings.iter().filter(|other| !is_it(other));
            others.any(|it| it.key == own.key && it.meaning == own.meaning && it.layer == own.layer)
        })
    })
}

/// Where a name stands as a whole word, in any case.
fn mentions(text: &str, name: &str) -> Vec<usize> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let (text, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter)
    };
    text.match_indices(&name).map(|(at, _)| at).filter(is_whole).collect()
}

fn is_assignment(file: &SourceFile, at: usize, name: &str) -> bool {
    let line = &file.text[file.line_range_at(at).start..at];
    let mut after = &file.text[at + name.len()..];
    if Language::of(file) == Language::PowerShell {
        after = after.trim_start_matches(' ');
    } else if line.ends_with(['$', '{']) {
        return false;
    }
    let is_exported = line.split_whitespace().any(|word| {
        word == "export" || word.starts_with('-') && word.contains('x') || word.ends_with("env:")
    });
    after.trim_start_matches('+').starts_with('=') && !is_exported
}
