//! Commands in documentation, followed as a reader would follow them.

mod folders;
mod lines;
mod markdown;
mod placeholders;
mod relevance;
mod restructured;

pub(super) use placeholders::{is_vague_name, is_vague_value};
pub(super) use relevance::{
    builds_other, builds_own, builds_unnamed, disclaims, dismisses, is_about_others,
    is_about_the_past, is_current_page, last_sentence, names_others_script,
};

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::hosts::programs::{PROGRAMS, is_own_name};
use crate::languages::script;
use crate::languages::ways::{self, Dialect, Way};
use crate::model::{Flaw, Job, Medium, Step, Syntax, Tools, package_of};
use crate::project::Project;
use crate::source::{SourceFile, Text, path, pattern};
use folders::Folders;
use lines::Line;

/// What matters on a page, in its order.
enum Item<'a> {
    /// The top level is 1.
    Heading { level: usize, title: &'a str },
    /// `lead` is the prose that leads up to it.
    Block { language: String, code: Text, lead: &'a str },
    /// Code within a paragraph, between `lead` and `tail`.
    Inline { code: Text, lead: &'a str, tail: &'a str },
}

impl Item<'_> {
    /// The prose from `start` that bears on a command here, and where the next prose starts.
    fn prose_and_end<'p>(&self, tools: &Tools, page: &'p str, start: usize) -> (&'p str, usize) {
        let offset = |part: &str| part.as_ptr().addr().saturating_sub(page.as_ptr().addr());
        let (last, end) = match self {
            Self::Heading { title, .. } => (start, offset(title)),
            Self::Block { code, .. } => {
                let places = || code.pieces().map(|(_, origin)| origin.span.range());
                places()
                    .next()
                    .zip(places().last())
                    .map_or((start, start), |(first, last)| (first.start, last.end))
            }
            Self::Inline { code, lead, tail }
                if relevance::is_whole_command(tools, code, lead, tail) =>
            {
                let sentence = tail.split(". ").flat_map(|it| it.split(".\n")).next();
                let end = offset(tail) + sentence.map_or(0, str::len);
                (end, end)
            }
            Self::Inline { .. } => (start, start),
        };
        (page.get(start..last).unwrap_or_default(), end.max(start))
    }
}

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !relevance::is_current_page(&file.path) || !ways::mentions_build(project, &file.text) {
        return Vec::new();
    }
    let is_restructured = path::extension(&file.path).eq_ignore_ascii_case("rst");
    let items = if is_restructured { restructured::items(file) } else { markdown::items(file) };
    let mut start = Way::for_file(&PROGRAMS, project, file, Medium::Docs);
    start.process.script = None;
    let mut reader = Reader { project, folders: Folders::new(project, file), start };
    let mut jobs = Vec::new();
    let mut skipped_level = None;
    let mut read = 0;
    for item in items {
        let (prose, end) = item.prose_and_end(project.tools, &file.text, read);
        reader.folders.follow_prose(prose);
        read = end;
        match item {
            Item::Heading { level, title } if skipped_level.is_none_or(|above| level <= above) => {
                skipped_level = relevance::is_about_the_past(title).then_some(level);
                reader.folders.start_section(level);
            }
            _ if skipped_level.is_some() => {}
            // Its folders are not told, so its flags would be taken for this project's.
            Item::Block { code, lead, .. } | Item::Inline { code, lead, .. }
                if !folders::may_move(&code)
                    && builds_other(project, relevance::last_sentence(lead)) => {}
            Item::Block { language, code, lead }
                if relevance::is_advice(project.tools, &code, lead) =>
            {
                jobs.extend(reader.block(&lines::commands(project.tools, &language, &code)));
            }
            Item::Inline { code, lead, tail }
                if relevance::is_whole_command(project.tools, &code, lead, tail) =>
            {
                jobs.extend(reader.aside(&code));
            }
            _ => {}
        }
    }
    jobs.iter_mut().for_each(|job| job.steps.retain(|step| is_fair_in_docs(project, step)));
    allow_for_earlier_flags(&mut jobs, &reader.start);
    hide_own_configs(project, &mut jobs, &file.text);
    jobs.extend(reader.start.take_limits());
    jobs
}

/// A reader may have run any earlier command of the page, whose flags a tool's cache then holds.
fn allow_for_earlier_flags(jobs: &mut [Job], start: &Way) {
    /// Pages give a few dozen. The limit keeps a generated one from taking quadratic time.
    const MOST_FLAGS: usize = 256;
    fn name(flag: &str) -> Option<&str> {
        flag.split(['=', ':']).next()
    }
    let mut earlier: Vec<String> = Vec::new();
    for step in jobs.iter_mut().flat_map(|job| &mut job.steps) {
        let Step::Run(command) = step else { continue };
        let Some(mark) = command.tool.cache_file.and(command.tool.flag_mark) else { continue };
        let flags = command.words.iter().filter(|word| word.starts_with(mark));
        let flags: Vec<_> = flags.map(|word| word.as_str().to_owned()).collect();
        if flags.is_empty() {
            continue;
        }

        // What the command gives itself replaces what the cache holds.
        earlier.retain(|old| flags.iter().all(|flag| name(flag) != name(old)));
        Arc::make_mut(command).optional.extend(earlier.iter().cloned());
        earlier.splice(0..0, flags);
        if earlier.len() > MOST_FLAGS {
            start.meet_limit(command.span, MOST_FLAGS, "flags remembered from earlier commands");
        }
        earlier.truncate(MOST_FLAGS);
    }
}

/// A preset or config that the page has its reader define is not the project's to judge.
fn hide_own_configs(project: &Project, jobs: &mut [Job], page: &str) {
    let definition = pattern!(
        r#"(?m-u)"name"\s*:\s*"([\w.+-]+)"|(?:^|[ \t>"'`])(?:always|build|common|coverage|run|test):([\w.+-]+)[ \t]+-"#
    );
    let found = definition.captures_iter(page).filter_map(|found| found.get(1).or(found.get(2)));
    let mut names: FxHashSet<_> = found.map(|name| name.as_str()).collect();
    if project.tools.iter().filter_map(|tool| tool.user_configs).any(|file| page.contains(file)) {
        names.extend(page.split(['`', '"']));
    }
    for step in jobs.iter_mut().flat_map(|job| &mut job.steps).filter(|_| !names.is_empty()) {
        let Step::Run(command) = step else { continue };
        // A driver may hand on a preset.
        let option = command.tool.config_option.unwrap_or("--preset");
        for at in 0..command.words.len() {
            let word = &command.words[at];
            let is_value = at > 0 && command.words[at - 1].as_str() == option;
            let joined = word.strip_prefix(option).and_then(|rest| rest.strip_prefix('='));
            let name =
                joined.or(is_value.then_some(word.as_str())).filter(|name| names.contains(name));
            if let Some((name, span)) = name.zip(word.span()) {
                let mut hidden = word.slice(0..word.len() - name.len());
                hidden.push(&Text::unknown(span));
                Arc::make_mut(command).words[at] = hidden;
            }
        }
    }
}

struct Reader<'a> {
    project: &'a Project,
    folders: Folders<'a>,
    /// What the blocks so far have left behind. It has taken no steps.
    start: Way,
}

impl Reader<'_> {
    fn block(&mut self, lines: &[Line]) -> Vec<Job> {
        let is_relevant = |line: &Line| {
            ways::mentions_build(self.project, &line.text) || folders::may_move(&line.text)
        };
        if !lines.iter().any(is_relevant) {
            return Vec::new();
        }
        let mut jobs = Vec::new();
        let start = self.way_for(lines.iter().map(|line| &line.text));
        let mut ways = vec![start.clone()];
        for line in lines {
            for way in ways.iter_mut().filter(|way| {
                folders::starts_over(self.project, &line.text, &start.context, &way.context)
            }) {
                way.context.directories.clone_from(&start.context.directories);
            }
            if let (Some(aside), Some(way)) = (&line.aside, ways.first()) {
                jobs.extend(ways::into_jobs(self.run(line.dialect, aside, vec![way.clone()]), ""));
            }
            ways = self.run(line.dialect, &line.text, ways);
        }
        if let Some(plainest) = ways.first() {
            self.folders.leave_block(&plainest.context);
            self.start.context.mounts = plainest.context.mounts.clone();
            self.start.context.written = plainest.context.written.clone();
        }
        jobs.extend(ways::into_jobs(ways, ""));
        jobs
    }

    /// Prose often quotes only the part of a command that it is about.
    fn aside(&self, code: &Text) -> Vec<Job> {
        let Some(mut line) = lines::commands(self.project.tools, "", code).into_iter().next()
        else {
            return Vec::new();
        };
        let tool = code.split_whitespace().next().and_then(|it| self.project.tools.of_program(it));
        let may_lack = tool.is_none_or(|tool| tool.may_require_options);
        if let Some(origin) = code.origin_of(code.len()..code.len()).filter(|_| may_lack) {
            // A lone flag is only named.
            let last = code.split_once(' ').unzip().1.filter(|it| !it.contains(['=', ' ']));
            let is_named = tool.zip(last).is_some_and(|(tool, last)| {
                tool.look.needs_value && last.len() > 3 && last.starts_with(tool.look.start)
            });
            line.text.push_str(if is_named { "=... ..." } else { " ..." }, origin);
        }
        let way = self.way_for([code].into_iter());
        ways::into_jobs(self.run(line.dialect, &line.text, vec![way]), "")
    }

    fn way_for<'t>(&self, commands: impl Iterator<Item = &'t Text>) -> Way {
        let mut way = self.start.clone();
        way.context.directories = self.folders.candidates(commands);
        way.context.directory_is_guess = self.folders.is_guess();
        way
    }

    fn run(&self, dialect: Dialect, text: &Text, ways: Vec<Way>) -> Vec<Way> {
        let text = placeholders::hide(self.project.tools, text, dialect);
        let mut ways = script::run(self.project, dialect, &text, ways);
        for way in &mut ways {
            way.forgive();
            way.context.directory_is_guess &=
                !folders::is_in_known_clone(self.project, &way.context);
        }
        ways::merge(ways)
    }
}

fn is_fair_in_docs(project: &Project, step: &Step) -> bool {
    let finds_this_project = |word: &Text| {
        let name = word.trim_start_matches("-D").split(['=', ':']).next().unwrap_or_default();
        let mut folders = word.split(['=', '/', '\\', ';']).skip(1);
        let located = name.strip_prefix("--with-").filter(|_| word.contains('='));
        package_of(name).or(located).is_some_and(|package| is_own_name(project, package))
            || name.ends_with("_PREFIX_PATH") && folders.any(|it| is_own_name(project, it))
    };
    match step {
        // A block may hold prose and output, which no shell could read.
        Step::Fault(fault) => {
            !matches!(&fault.flaw, Flaw::Syntax(it) if !matches!(it, Syntax::UnclosedQuote))
        }
        // A command that is told where this project is installed builds the reader's own.
        Step::Run(command) => {
            !command.context.directory_is_guess || !command.words.iter().any(finds_this_project)
        }
        _ => true,
    }
}
