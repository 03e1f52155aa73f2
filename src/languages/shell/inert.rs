//! Finds branches and loops that no build command can notice, so that they need not be run.
//! They are most of a long script, and each would split the ways for nothing.

use super::{Parsed, Shell};
use crate::languages::texts::{is_among, names};
use crate::languages::ways::way::Status;
use crate::languages::ways::{Way, names_build_program};
use crate::model::Step;
use crate::project::Project;
use crate::source::pattern;
use crate::syntax::shell::{Command, Kind, PartKind, Redirection, Simple, Value, Word};

/// Programs whose effects are followed, also as the argument of a wrapper.
const FOLLOWED: &str = "bash cd cibuildwheel cmd cp curl docker eval exec getopts git gmake \
    install let ln make mv ninja nmake pip pip3 podman popd powershell pushd pwsh rm rmdir sh shift \
    source tar touch unzip uv wget";
/// Parts of the words that name a script, an artifact or a pinned version.
const TELLING: &str =
    r"\.(?:sh|bash|bat|ps1|whl|so|dylib|dll|a)|setup\.py|cuda|GITHUB_|##vso\[|pip ";
/// Larger code is run, which keeps the search linear however deep it is nested.
const MOST_COMMANDS: usize = 400;

impl Shell<'_> {
    /// Gives the ways the effects of a command, if it has none that matter.
    pub(super) fn pass_over(self, command: &Command, ways: &mut [Way]) -> bool {
        let Some(first) = ways.first().filter(|way| way.process.relevance.is_some()) else {
            return false;
        };
        let is_branching = match &command.kind {
            Kind::Simple(simple) => simple.words.first().is_some_and(|program| {
                first.process.functions.get(self.source(&program.range)).is_some()
            }),
            kind => !matches!(kind, Kind::Function { .. } | Kind::Pipeline(_) | Kind::Not(_)),
        };
        let is_alike = |way: &Way| {
            way.streams.output.is_none() && way.process.functions == first.process.functions
        };
        if !is_branching || !ways.iter().all(is_alike) {
            return false;
        }
        let mut search = Search::new(self.project, first);
        let is_inert = search.command(self.script, command).is_some();
        // A function that ends the script is no guard, and a guard may rule out a value.
        let is_guard = !matches!(command.kind, Kind::Simple(_) | Kind::Group(_));
        if !is_inert || (search.may_exit && (search.tests_what_matters || !is_guard)) {
            return false;
        }
        let Search { assigned, is_opaque, .. } = search;
        for way in ways {
            assigned.iter().for_each(|name| way.forget(name));
            way.status = Status::LikelySuccess;
            if is_opaque {
                way.push(Step::Opaque);
            }
        }
        true
    }
}

/// Its methods give `None` for code that must be run.
struct Search<'a> {
    project: &'a Project,
    way: &'a Way,
    assigned: Vec<String>,
    /// Those of the functions that were entered, which end with them.
    locals: Vec<String>,
    is_opaque: bool,
    may_exit: bool,
    tests_what_matters: bool,
    commands: usize,
    /// How many functions and loops were entered, which `return` and `break` may leave.
    functions: usize,
    loops: usize,
}

impl<'a> Search<'a> {
    fn new(project: &'a Project, way: &'a Way) -> Self {
        Self {
            project,
            way,
            assigned: Vec::new(),
            locals: Vec::new(),
            is_opaque: false,
            may_exit: false,
            tests_what_matters: false,
            commands: 0,
            functions: 0,
            loops: 0,
        }
    }

    fn list(&mut self, script: &Parsed, commands: &[Command]) -> Option<()> {
        commands.iter().try_for_each(|command| self.command(script, command))
    }

    fn command(&mut self, script: &Parsed, command: &Command) -> Option<()> {
        self.commands += 1;
        (self.commands <= MOST_COMMANDS).then_some(())?;
        for redirection in &command.redirections {
            if let Redirection::Write { file, .. } = redirection {
                let file = &script.text[file.range.clone()];
                (file.starts_with("/dev/") || file.contains(".log")).then_some(())?;
            }
        }
        match &command.kind {
            Kind::Simple(simple) => self.simple(script, simple),
            Kind::Pipeline(commands) | Kind::Group(commands) | Kind::Subshell(commands) => {
                self.list(script, commands)
            }
            Kind::Not(negated) => self.command(script, negated),
            Kind::Chain(first, links) => {
                self.command(script, first)?;
                links.iter().try_for_each(|(_, link)| self.command(script, link))
            }
            Kind::If { arms, otherwise } => {
                let lists = arms.iter().flat_map(|(condition, body)| [condition, body]);
                lists.chain([otherwise]).try_for_each(|commands| self.list(script, commands))
            }
            Kind::Case { subject, arms } => {
                self.test(script, std::slice::from_ref(subject))?;
                arms.iter().try_for_each(|arm| self.list(script, &arm.body))
            }
            Kind::While { condition, body, .. } => {
                self.list(script, condition)?;
                self.repeat(script, body)
            }
            Kind::For { variable, words, body } => {
                self.assign(&script.text[variable.clone()])?;
                self.test(script, words.as_deref()?)?;
                self.repeat(script, body)
            }
            Kind::Test(words) => self.test(script, words),
            Kind::Arithmetic(expression) => names(&script.text[expression.clone()])
                .filter(|name| name.parse::<u64>().is_err())
                .try_for_each(|name| self.assign(name)),
            Kind::Count(_) | Kind::Function { .. } => None,
        }
    }

    fn repeat(&mut self, script: &Parsed, body: &[Command]) -> Option<()> {
        self.loops += 1;
        self.list(script, body)?;
        self.loops -= 1;
        Some(())
    }

    fn simple(&mut self, script: &Parsed, simple: &Simple) -> Option<()> {
        let source = |word: &Word| script.text[word.range.clone()].trim_matches(['"', '\'']);
        if self.functions > 0 && simple.words.first().map(source) == Some("local") {
            let assigned = simple.assignments.iter().map(|it| &script.text[it.name.clone()]);
            self.locals
                .extend(assigned.chain(simple.words[1..].iter().map(source)).map(str::to_owned));
        }
        for assignment in &simple.assignments {
            self.assign(&script.text[assignment.name.clone()])?;
            match &assignment.value {
                Value::Scalar(word) => self.expand(script, word)?,
                Value::Array(words) => words.iter().try_for_each(|it| self.expand(script, it))?,
            }
        }
        let Some((program, arguments)) = simple.words.split_first() else { return Some(()) };
        let mut operands = arguments.iter().map(source).filter(|word| !word.starts_with('-'));
        simple.words.iter().try_for_each(|word| self.expand(script, word))?;
        match source(program) {
            name if let Some(function) = self.way.process.functions.get(name) => {
                let outer = self.locals.len();
                self.functions += 1;
                self.command(&function.script, &function.body)?;
                self.functions -= 1;
                self.locals.truncate(outer);
            }
            "[" | "test" => self.test(script, arguments)?,
            "echo" | "printf" => {
                let is_plain = |word: &Word| source(word) != "-v" && !source(word).contains("##");
                arguments.iter().all(is_plain).then_some(())?;
            }
            "exit" => {
                operands.next()?.parse::<i32>().ok().filter(|code| *code != 0)?;
                self.may_exit = true;
            }
            "return" | "shift" => (self.functions > 0).then_some(())?,
            "break" | "continue" => (self.loops > 0 && arguments.is_empty()).then_some(())?,
            "export" | "local" | "declare" | "typeset" | "readonly" | "unset" | "read" => {
                arguments.iter().all(|word| source(word) != "-n").then_some(())?;
                operands.try_for_each(|name| self.assign(name))?;
            }
            "set" => arguments.iter().all(|word| source(word) != "--").then_some(())?,
            ":" | "true" | "trap" | "shopt" | "wait" => {}
            name => {
                let is_plain = !name.contains(['$', '/', '`']) && name != "." && name.is_ascii();
                (is_plain && !is_telling(self.project, name)).then_some(())?;
                let is_harmless = (self.way.programs.is_harmless)(name);
                if !is_harmless || name == "command" || name == "sed" {
                    let mut words = arguments.iter().map(source);
                    // A variable may hold the command that a wrapper runs.
                    words
                        .all(|word| !is_telling(self.project, word) && !self.matters(word))
                        .then_some(())?;
                    self.is_opaque |= !is_harmless;
                }
            }
        }
        Some(())
    }

    fn test(&mut self, script: &Parsed, words: &[Word]) -> Option<()> {
        let mut is_file = false;
        for word in words {
            let source = &script.text[word.range.clone()];
            // That a file is there says nothing about the variables in its name.
            self.tests_what_matters |= !is_file && (self.matters(source) || !source.is_ascii());
            is_file = is_among(source, "-d -e -f -h -r -s -w -x -L");
            self.is_opaque |= is_file && self.way.builds() > 0;
            self.expand(script, word)?;
        }
        Some(())
    }

    /// Whether a text reads an argument, or a variable that reaches a build command.
    fn matters(&self, source: &str) -> bool {
        let mut read = source.split('$').skip(1).map(|rest| rest.trim_start_matches(['{', '!']));
        read.any(|rest| {
            !rest.starts_with(['(', '?'])
                && names(rest).next().is_none_or(|it| {
                    !self.way.is_idle(it) || self.locals.iter().any(|local| local == it)
                })
        })
    }

    fn expand(&mut self, script: &Parsed, word: &Word) -> Option<()> {
        word.parts.iter().try_for_each(|part| match &part.kind {
            PartKind::Substitution(commands) => self.list(script, commands),
            PartKind::Parameter(_) => {
                (!script.text[part.range.clone()].contains('=')).then_some(())
            }
            _ => Some(()),
        })
    }

    fn assign(&mut self, name: &str) -> Option<()> {
        if self.locals.iter().any(|local| local == name) {
            return Some(());
        }
        self.way.is_idle(name).then(|| self.assigned.push(name.to_owned()))
    }
}

fn is_telling(project: &Project, word: &str) -> bool {
    is_among(word, FOLLOWED)
        || pattern!(TELLING).is_match(word)
        || project.tools.are_hinted_in(word)
        || names_build_program(project, word)
}
