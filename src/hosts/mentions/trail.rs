//! Tells from a text's clones, downloads and changes of folder whose sources its reader is in.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::hosts::programs::{is_own_name, is_sister_name};
use crate::model::Whereabouts;
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::{SourceFile, path, pattern};

/// How many bytes on either side of a fetch it casts doubt on.
const FETCH_REACH: usize = 500;

pub struct Trail {
    /// Each with its offset.
    steps: Vec<(usize, Step)>,
    /// All that the text builds is this tree.
    is_all_home: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// It fetches or enters this project.
    Home,
    /// It fetches something else.
    Fetch,
    /// It enters a release or a clone of another project.
    Away,
    /// It enters a folder that may be anyone's.
    Stray,
    Back,
}

impl Trail {
    pub fn of(project: &Project, file: &SourceFile, is_prose: bool) -> Self {
        let text = &file.text;
        let (mut steps, mut cloned) = (Vec::new(), FxHashSet::default());
        let mut read = 0;
        for found in SIGNS.words.download.regex().find_iter(text) {
            if found.start() < read {
                continue;
            }
            let range = command_around(text, found.start());
            read = range.end;
            let command = &text[range];
            let is_clone = command.contains("git clone");
            let names = fetched_names(command, is_clone);
            // A script that takes a release or a branch of the project builds another version.
            let is_current =
                is_prose || !pattern!(r" -b | --branch|\.tar|\.t.z|\.zip").is_match(command);
            let is_own = is_current && names.iter().any(|it| is_own_name(project, stem(it)));
            steps.push((found.start(), if is_own { Step::Home } else { Step::Fetch }));
            cloned.extend(names.into_iter().filter(|_| is_clone && !is_own));
        }
        let moves =
            pattern!(r#"(?m)(?:^|[\s;&(`])(?:(?:cd|pushd|WORKDIR) +["']?([^\s;&"'`]+)|popd)"#);
        steps.extend(moves.captures_iter(text).filter_map(|parts| {
            let target = parts.get(1).map_or("-", |it| it.as_str());
            Some((parts.get_match().start(), step_into(project, target, &cloned)?))
        }));
        let stays = steps.iter().all(|(_, step)| matches!(step, Step::Home | Step::Back));
        let is_all_home = !is_prose && stays && has_only_own_sources(file);
        steps.sort_by_key(|(at, _)| *at);
        Self { steps, is_all_home }
    }

    /// `None` in another project. `scope` ends at the flag, and starts where its folder was last
    /// certain. Steps from `wary_from` on cast doubt however far away they are.
    pub fn whereabouts(&self, scope: Range<usize>, wary_from: usize) -> Option<Whereabouts> {
        if self.is_all_home {
            return Some(Whereabouts::Home);
        }
        let at = scope.end;
        let mut moves = self.within(scope.clone()).filter(|step| *step != Step::Fetch);
        if moves.next_back() == Some(Step::Away) {
            return None;
        }
        let near = at.saturating_sub(FETCH_REACH);
        let since_home =
            |from: usize| self.within(from..at).rev().take_while(|it| *it != Step::Home);
        let is_astray = since_home(near).any(|step| step == Step::Fetch)
            || since_home(wary_from).any(|step| step != Step::Back);
        // A recipe may name its source below its flags.
        let is_before_fetch = || self.within(at..at + FETCH_REACH).any(|it| it == Step::Fetch);
        Some(match self.within(scope.start.min(near)..at).next_back() {
            _ if is_astray => Whereabouts::Doubtful,
            Some(Step::Home) => Whereabouts::Home,
            _ if is_before_fetch() => Whereabouts::Doubtful,
            _ => Whereabouts::Untold,
        })
    }

    fn within(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Step> {
        let position = |offset: usize| self.steps.partition_point(|(at, _)| *at < offset);
        self.steps[position(range.start.min(range.end))..position(range.end)]
            .iter()
            .map(|(_, it)| *it)
    }
}

fn has_only_own_sources(file: &SourceFile) -> bool {
    let mut sources = SIGNS.words.source.regex().find_iter(&file.text).peekable();
    SIGNS.files.workspaces.has(path::file_name(&file.path))
        || sources.peek().is_some()
            && sources.all(|it| SIGNS.words.own_source.is_match(it.as_str()))
}

/// The line, with those that continue it.
fn command_around(text: &str, at: usize) -> Range<usize> {
    let text = &text[..text.floor_char_boundary(at + FETCH_REACH)];
    let from = text.ceil_char_boundary(at.saturating_sub(FETCH_REACH));
    let start = text[from..at].rfind(['\n', ';', '&']).map_or(from, |it| from + it + 1);
    let end = pattern!(r"[^\\\r]\r?\n|[;&]").find(&text[at..]);
    start..end.map_or(text.len(), |it| text.ceil_char_boundary(at + it.start() + 1))
}

/// The repositories and archives that a command names, and the folder that a clone gets.
fn fetched_names(command: &str, is_clone: bool) -> Vec<&str> {
    let address = pattern!(
        r#"(?x-u) (?://[\w.-]+/ | @[\w.-]+: | repository:\ *) (?:[\w.~-]+/)*? ([\w.+-]+?)
            (?:\.git | /(?:-/)?archive/ | /releases/ | /?(?:[\s"'`)}>] | $))
          | ([\w.+-]+) \.(?:tar|t[gx]z|zip)"#
    );
    let found = address.captures_iter(command).filter_map(|parts| parts.get(1).or(parts.get(2)));
    let last = command.split_whitespace().next_back().filter(|it| is_clone && !it.contains(':'));
    found.map(|name| name.as_str()).chain(last.map(path::file_name)).collect()
}

/// `None` for a move within the present project.
fn step_into(project: &Project, target: &str, cloned: &FxHashSet<&str>) -> Option<Step> {
    let is_telling = |it: &&str| !matches!(*it, "" | "." | ".." | "-") && !it.contains("build");
    let Some(folder) = target.rsplit(['/', '\\']).find(is_telling) else {
        return (target.starts_with(['.', '-']) && !target.contains("build")).then_some(Step::Back);
    };
    let is_clone = |it: &str| it.starts_with(char::is_alphabetic) && cloned.contains(it);
    Some(match () {
        () if is_own_name(project, stem(folder)) => Step::Home,
        () if stem(folder) != folder || target.split(['/', '\\']).any(is_clone) => Step::Away,
        () if project.sources.is_folder(&path::normalise(target)) => return None,
        () if is_sister_name(project, folder) => Step::Away,
        () => Step::Stray,
    })
}

/// The name of a release without its version.
fn stem(name: &str) -> &str {
    let release = pattern!(r"^([A-Za-z][A-Za-z0-9+_-]*?)-(?:v?[0-9]|[%$][{(]?[A-Za-z_]*(?i:ver))");
    release.captures(name).and_then(|parts| parts.get(1)).map_or(name, |it| it.as_str())
}
