//! Runs one command whose words are already expanded, whichever dialect it was written in.

mod backends;
mod containers;
mod files;
mod filters;
mod image_builds;
mod options;
mod packages;
mod pins;
mod printing;
mod python;
mod repositories;
mod scripts;
mod wrappers;

use std::sync::Arc;

use crate::languages::texts::is_among;
use crate::languages::ways::way::Status;
use crate::languages::ways::{Programs, SHELLS, Way, enter_call, run_command, signs};
use crate::languages::{make, shell};
use crate::model::{Fault, Invocation, Medium, Step, Tool, Word};
use crate::project::Project;
use crate::source::{Origin, Passage, Span, Text, UNKNOWN_WORDS, has_unknown, path};

pub use repositories::{is_own_name, is_sister_name};

/// Programs that answer a question.
const QUESTIONS: &str = "cmp diff dpkg egrep fgrep findstr getopt grep hash id jq pgrep pkg-config rg rpm \
    test type where [";
/// Programs that print nothing when they succeed.
const SILENT: &str = "cd chmod cp ln mkdir mv rm sleep touch";
/// Programs that make nothing which a later step could want.
const HARMLESS: &str = "awk ccache chmod chown clang-format clear cut date df dpkg-query du export false \
    free head hostname ldconfig lsb_release lscpu md md5sum mkdir new-item nvcc nvidia-smi printenv ps \
    sccache set sha256sum shasum sleep sort sw_vers sysctl tail tput tree true uniq wc whoami \
    write-host write-output xcode-select";

pub static PROGRAMS: Programs = Programs { run: dispatch, source: scripts::source, is_harmless };

/// Runs a command as a trace shows it: after `export`, or after the variables that it sets.
pub fn run_logged(project: &Project, words: &[Word], span: Span, mut way: Way) -> Vec<Way> {
    let is_export = words.first().is_some_and(|first| first.as_str() == "export");
    let words = &words[usize::from(is_export)..];
    let settings = words.iter().take_while(|word| wrappers::export_setting(word, &mut way)).count();
    if is_export { vec![way] } else { run_command(project, words[settings..].to_vec(), span, way) }
}

/// Runs one command, and leaves it to the caller what a failure means.
fn dispatch(project: &Project, words: &[Word], span: Span, mut way: Way) -> Vec<Way> {
    way.status = Status::LikelySuccess;
    let mut words = words;
    // A loop, since nothing limits the number of wrappers.
    while let Some((program, arguments)) = words.split_first() {
        let name = program_name(project, program);
        let call = Call { project, program, name: &name, arguments, span };
        match wrappers::wrapped(call).map(<[Word]>::len) {
            Some(length) => words = &words[words.len() - length..],
            None => return call.run(way),
        }
    }
    vec![way]
}

#[derive(Clone, Copy)]
struct Call<'a> {
    project: &'a Project,
    program: &'a Word,
    /// In lower case, without its folder and `.exe`.
    name: &'a str,
    arguments: &'a [Word],
    span: Span,
}

impl Call<'_> {
    fn run(self, mut way: Way) -> Vec<Way> {
        let follows = |ways: fn(Self, Way) -> Vec<Way>, mut way: Way| {
            if way.spend(self.span) && enter_call(&mut way, self.span) {
                let mut ways = ways(self, way);
                for way in &mut ways {
                    way.process.callers.pop();
                }
                return ways;
            }
            vec![way]
        };
        pins::notice(self, &mut way);
        if let Some(tool) = self.tool().or_else(|| scripts::writer(self, &way)) {
            if let Some(("env" | "chdir", [_, ..])) = tool.utility(self.arguments) {
                return follows(wrappers::portable, way);
            }
            self.run_tool(tool, &mut way);
            return vec![way];
        }
        match self.name {
            "env" | "sudo" | "cross-env" => follows(wrappers::with_environment, way),
            "xargs" => follows(wrappers::with_more_words, way),
            _ if wrappers::launched(self).is_some() => follows(wrappers::launch, way),
            "docker" | "podman" | "nvidia-docker" => follows(containers::run, way),
            "make" | "gmake"
                if make::called_makefile(self.project, self.arguments, &way).is_some() =>
            {
                follows(|call, way| make::run_make(call.project, call.arguments, way), way)
            }
            "cibuildwheel" => follows(backends::cibuildwheel, way),
            "pwsh" | "powershell" | "cmd" | "su" | "nix-shell" => {
                follows(scripts::interpreter, way)
            }
            name if SHELLS.contains(&name) => follows(scripts::interpreter, way),
            name if python::is_interpreter(name) && wrappers::is_python_wrapper(self, &way) => {
                follows(wrappers::unknown, way)
            }
            name if python::is_interpreter(name) => python::run(self, way),
            _ if scripts::is_script(self, &way) => follows(scripts::run, way),
            _ if wrappers::start_of_build(self, &way).is_some() => follows(wrappers::unknown, way),
            _ => {
                self.run_plain(&mut way);
                vec![way]
            }
        }
    }

    fn tool(self) -> Option<Tool> {
        self.project.tools.of_program(self.name)
    }

    fn run_tool(self, tool: Tool, way: &mut Way) {
        let stem = self.name.split('-').next().unwrap_or_default();
        let usual = if tool.programs.contains(&stem) { stem } else { tool.name };
        let is_usual = path::file_name(self.program).trim_end_matches(".exe") == usual;
        let renamed = self.program.origin().filter(|_| !is_usual).map(|at| Text::new(usual, at));
        let mut words = self.arguments.to_vec();
        repositories::follow_source(self.project, tool, &mut words, way);
        if let Some(cross) = tool.cross.as_ref().filter(|cross| cross.wrappers.has(self.name)) {
            wrappers::add_toolchain(self, cross, "", &mut words);
        }
        if tool.runs_tests {
            way.begin_tests();
        }
        self.build(tool, renamed.unwrap_or_else(|| self.program.clone()), words, way);
        if let Some((name, arguments)) = tool.utility(self.arguments) {
            files::run(Call { name, arguments, ..self }, way);
        }
    }

    /// Runs a program that leads to no other command.
    fn run_plain(self, way: &mut Way) {
        if printing::run(self, way) {
            return;
        }
        let known = [python::run_script, files::run, repositories::run, packages::run];
        if !known.iter().any(|run| run(self, way)) {
            self.run_unknown(way);
        }
        if has_unknown(self.name) {
            way.push(Step::Opaque);
        }
        if !is_among(self.name, SILENT) {
            way.print(&Text::unknown_words(self.span));
        }
    }

    fn run_unknown(self, way: &mut Way) {
        if is_among(self.name, QUESTIONS) || has_unknown(self.name) && self.arguments.is_empty() {
            way.status =
                match way.streams.input.as_ref().and_then(|input| filters::finds(self, input)) {
                    Some(true) => Status::Success,
                    Some(false) => Status::Failure,
                    None => Status::Unknown,
                };
        } else if let Some(fault) = self.stray_flag(way) {
            way.report(fault);
        } else if !is_among(self.name, HARMLESS) && !self.only_asks() {
            files::run_built(self, way);
            way.push(Step::Opaque);
        }
    }

    fn only_asks(self) -> bool {
        matches!(self.arguments, [only] if matches!(only.as_str(), "--version" | "-V" | "-version" | "--help"))
    }

    /// The program, if it is a flag on the line after a build command.
    fn stray_flag(self, way: &Way) -> Option<Fault> {
        let Some(Step::Run(build)) = way.steps().next() else { return None };
        let is_flag = self.program.strip_prefix('-').is_some_and(|name| {
            name.trim_start_matches('-').starts_with(|first: char| first.is_ascii_alphabetic())
        });
        let is_next_line = || {
            let file = self.project.sources.get(self.span.file);
            let between = file.text.get(build.span.end as usize..self.span.start as usize);
            between.is_some_and(|gap| {
                gap.trim().trim_matches(['\\', '`', '^', '-']).is_empty()
                    && gap.matches('\n').count() == 1
            })
        };
        // An empty variable before it stood for a program.
        let is_later_word = |it: Span| it.overlaps(self.span) && it.start > self.span.start;
        let is_stray = is_flag
            && !self.program.span().is_some_and(is_later_word)
            && way.context.medium != Medium::Log
            && build.span.file == self.span.file
            && is_next_line();
        is_stray.then_some(())?;
        let place = |word: &Word, command: Span| {
            word.span().filter(|it| command.contains(*it)).unwrap_or(command)
        };
        let before = build.words.iter().map(|word| (word.as_str(), place(word, build.span)));
        let line = std::iter::once(self.program).chain(self.arguments);
        let line = line.map(|word| (word.as_str(), place(word, self.span)));
        shell::stray_line(&Vec::from_iter(before), &Vec::from_iter(line))
    }

    /// Records a build command.
    fn build(self, tool: Tool, program: Word, words: Vec<Word>, way: &mut Way) {
        way.spend_on(words.iter().map(|word| word.len() + 32).sum());
        // A command that is handed to a wrapper of the project stands where it is written.
        let written = program
            .origin()
            .filter(|origin| origin.hops().any(|hop| hop.passage == Passage::Argument));
        let handed = written.and_then(|at| {
            let places: Vec<_> = at.hops().map(|hop| hop.span).chain([at.span]).collect();
            places
                .iter()
                .rev()
                .find_map(|place| way.process.callers.iter().rposition(|it| it.contains(*place)))
        });
        let span = handed.map_or(self.span, |index| way.process.callers[index]);
        let callers = &way.process.callers[..handed.unwrap_or(way.process.callers.len())];
        let program = placed_within(program, span);
        let mut invocation = Invocation::new(tool, program, words, span, way.context.clone());
        invocation.callers = callers.iter().copied().filter(|caller| *caller != span).collect();
        invocation.callers.dedup();
        invocation.context.versions = pins::in_force(self, way);
        invocation.is_tolerated = way.is_tolerant && way.context.medium == Medium::Log;
        way.mark_conjecture(&mut invocation);
        shell::joined_flags(&invocation).into_iter().for_each(|fault| way.report(fault));
        way.push(Step::Run(Arc::new(invocation)));
        if tool.makes_unlisted_files {
            way.push(Step::Opaque);
        }
        way.print(&Text::unknown_words(self.span));
    }

    /// Runs the words as a command in this one's place.
    fn forward(self, words: &[Word], way: Way) -> Vec<Way> {
        dispatch(self.project, words, self.span, way)
    }

    fn computed(self, text: impl Into<String>) -> Text {
        Text::new(text, Origin::user(self.span))
    }

    /// A word that a wrapper or packaging tool adds.
    fn added(self, text: impl Into<String>) -> Text {
        Text::new(
            text,
            Origin::new(self.program.span().unwrap_or(self.span), crate::source::Author::Fixed),
        )
    }
}

/// A program that a variable holds stands where the command uses it, since findings about the
/// command point at it.
fn placed_within(program: Word, command: Span) -> Word {
    let Some(origin) = program.origin().filter(|origin| !command.contains(origin.span)) else {
        return program;
    };
    let used_at = origin.hops().map(|hop| hop.span).find(|span| command.contains(*span));
    used_at.map_or(program.clone(), |span| Text::new(program.as_str(), Origin::user(span)))
}

/// An unknown program is told by the name of its variable: `$CMAKE`, `${PYTHON_EXE}`.
fn program_name(project: &Project, program: &Word) -> String {
    let name = path::file_name(program).to_ascii_lowercase();
    if let Some(span) = program.span().filter(|_| name.chars().count() == 1 && has_unknown(&name)) {
        let file = project.sources.get(span.file);
        let programs = project.tools.programs().chain(["python", "python3", "docker"]);
        let named_by = |variable: &str| signs::program_of_variable(variable, programs.clone());
        let held_in = || named_by(&program.origin()?.hops().next()?.name);
        let variable = named_by(file.text.get(span.range()).unwrap_or_default());
        let variable = variable.or_else(held_in);
        return variable.map_or_else(|| UNKNOWN_WORDS.to_string(), str::to_owned);
    }
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

/// Whether a program leaves nothing behind.
fn is_harmless(name: &str) -> bool {
    is_among(name, HARMLESS) || is_among(name, QUESTIONS) || is_among(name, printing::PRINTERS)
}
