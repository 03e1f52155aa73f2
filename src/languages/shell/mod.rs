//! Runs shell scripts on ways.

mod arithmetic;
mod branches;
mod builtins;
mod conditions;
mod expansion;
mod false_expansions;
mod faults;
mod functions;
mod inert;
mod loops;
mod parameters;
mod relevance;
mod simple;
mod streams;
mod switches;
mod tables;

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use crate::languages::texts::hide_placeholders;
use crate::languages::ways::arms::with_setting;
use crate::languages::ways::bystanders::Bystanders;
use crate::languages::ways::definitions::{Parsed, Relevance};
use crate::languages::ways::merge::sparingly;
use crate::languages::ways::way::Status;
use crate::languages::ways::{Way, budget, merge};
use crate::model::Medium;
use crate::project::{Project, Table};
use crate::source::{AbsolutePath, FileId, Origin, SourceFile, Span, Text};
use crate::syntax::shell::{self, Command, Kind, MOST_ERRORS, Range};

pub use conditions::search;
pub use expansion::as_code;
pub use expansion::split_words;
pub use faults::{joined_flags, stray_line};
pub use parameters::replace;

use branches::expecting_failure;

impl Parsed {
    fn new(text: Text, path: Option<AbsolutePath>, origin: Origin) -> Self {
        Self { tree: shell::parse(&text), text, path, origin, relevance: OnceLock::new() }
    }

    /// `None` for a script with no branches, whose ways never need it.
    fn relevance(&self, project: &Project) -> Option<Arc<Relevance>> {
        let find = || Arc::new(Relevance::of(project, &self.text, &self.tree));
        self.branches().then(|| self.relevance.get_or_init(find).clone())
    }

    fn branches(&self) -> bool {
        self.tree.commands.iter().any(|command| !matches!(command.kind, Kind::Simple(_)))
    }
}

/// Whether a script has its variables to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Own,
    /// It is sourced or evaluated, and its caller may read whatever it sets.
    Shared,
}

/// Runs the commands of one script.
#[derive(Clone, Copy)]
struct Shell<'a> {
    project: &'a Project,
    script: &'a Arc<Parsed>,
}

pub fn run(project: &Project, text: &Text, scope: Scope, ways: Vec<Way>) -> Vec<Way> {
    let Some(origin) = text.origin() else { return ways };
    if let Some(way) = ways.first() {
        way.spend_on(text.len());
    }
    let script = Parsed::new(text.clone(), None, origin);
    Shell { project, script: &Arc::new(script) }.whole(scope, ways)
}

pub fn run_file(project: &Project, file: &SourceFile, scope: Scope, way: Way) -> Vec<Way> {
    let mut ways = vec![way];
    if budget::refuses(&file.text, Some(file.span(0..0)), &mut ways) {
        return ways;
    }
    static PARSED: Table<FileId, Parsed> = Table::new(|project, id| {
        let file = &*project.sources.get(*id);
        Parsed::new(
            hide_placeholders(&Text::whole_file(file)),
            Some(AbsolutePath::of_tree(&file.path)),
            Origin::user(file.span(0..0)),
        )
    });
    let script = PARSED.get(project, &file.id);
    Shell { project, script: &script }.whole(scope, ways)
}

/// Runs a script that nobody calls, and then the functions that it only defines.
pub fn run_uncalled(project: &Project, file: &SourceFile, way: Way) -> Vec<Way> {
    let mut ways = run_file(project, file, Scope::Own, way);
    ways.extend(functions::call_unused(project, file, &ways));
    ways
}

impl<'a> Shell<'a> {
    fn whole(self, scope: Scope, mut ways: Vec<Way>) -> Vec<Way> {
        let mut commands = self.script.tree.commands.as_slice();
        let is_script = ways.first().is_some_and(|way| way.context.medium == Medium::Script);
        // A page's block may hold prose and output, but neither has a flag with an open quote.
        let is_page = ways.first().is_some_and(|way| way.context.medium == Medium::Docs);
        let is_telling = |error: &&crate::syntax::shell::Error| {
            is_script
                || is_page
                    && self.source(&error.range) == "\""
                    && self.flag_with_open_quote(error).is_some()
        };
        let error = self.script.tree.errors.first().filter(is_telling);
        if let Some(error) = error {
            commands =
                &commands[..commands.partition_point(|it| it.range.start < error.command_start)];
        }
        if let Some(last) = self.script.tree.errors.get(MOST_ERRORS - 1).filter(|_| !is_script)
            // A page's untagged block may be in any language.
            && self.project.tools.are_mentioned_in(&self.script.text)
        {
            let place = self.span(&last.range);
            ways.iter().for_each(|way| way.meet_limit(place, MOST_ERRORS, "unreadable commands"));
        }
        let run = |ways| self.list(commands, ways);
        ways = match scope {
            Scope::Own => with_setting(
                ways,
                |way| &mut way.process.relevance,
                self.script.relevance(self.project),
                run,
            ),
            Scope::Shared => self.joining(ways, run),
        };
        for way in &mut ways {
            way.heed_failure();
            way.status =
                if way.status == Status::Success { Status::LikelySuccess } else { way.status };
            // What follows an `exit`, such as an archive, is never parsed.
            if let Some(error) = error.filter(|_| way.is_running()) {
                self.report_syntax_error(error, way);
            }
        }
        ways
    }

    /// Runs this script in the process of another. From then on, the variables of both count.
    fn joining(self, mut ways: Vec<Way>, run: impl FnOnce(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
        // What `eval` runs has had its variables expanded.
        let outer = ways.first().and_then(|way| way.process.relevance.clone());
        if let Some(outer) = outer.filter(|_| self.script.path.is_some() || self.script.branches())
        {
            let joint = Arc::new(outer.with(self.project, &self.script.text, &self.script.tree));
            ways.iter_mut().for_each(|way| way.process.relevance = Some(joint.clone()));
        }
        run(ways)
    }

    /// Runs commands in a row. The ways keep the status of the last.
    fn list(self, commands: &[Command], ways: Vec<Way>) -> Vec<Way> {
        self.sequence(commands, false, ways)
    }

    /// Outside a condition, `! command` says that the command must fail.
    fn sequence(self, commands: &[Command], is_condition: bool, mut ways: Vec<Way>) -> Vec<Way> {
        let (mut ended, mut bystanders) = (Vec::new(), Bystanders::default());
        for (index, command) in commands.iter().enumerate() {
            let is_last = index + 1 == commands.len();
            let next = commands.get(index + 1);
            // The status of a last command may be what a caller tests.
            let is_asked = next.is_some_and(|next| self.reads_status(next));
            let is_tested = is_condition
                || is_asked
                || (is_last
                    && !matches!(
                        command.kind,
                        Kind::If { .. } | Kind::Case { .. } | Kind::For { .. } | Kind::While { .. }
                    ));
            let span = self.span(&command.range);
            if !is_tested
                && !is_last
                && bystanders.may_pass(span, &ways)
                && let Some(read) = self.read_by_switch(command, &ways[0])
            {
                ways = bystanders.pass(span, &read, ways, |ways| self.command(command, ways));
                ended.extend(ways.extract_if(.., |way| !way.is_running()));
                continue;
            }
            ways = bystanders.rejoin(ways);
            if !is_tested && self.pass_over(command, &mut ways) {
                continue;
            }
            let count = ways.len();
            let is_assertion = matches!(command.kind, Kind::Not(_)) && !is_condition;
            let run = |ways| match is_tested {
                true => self.command(command, ways),
                false => sparingly(span, ways, |ways| self.command(command, ways)),
            };
            ways = if is_assertion || self.checks_for_failure(command, &commands[index + 1..]) {
                expecting_failure(ways, run)
            } else {
                run(ways)
            };
            let has_branched = ways.len() > count;
            if self.reads_status(command) {
                ways.iter_mut().for_each(|way| way.forget("?"));
            }
            if is_asked {
                ways.iter_mut().for_each(|way| self.keep_status(command, way));
            }
            if !is_last {
                ways.iter_mut().for_each(Way::heed_failure);
                ways.iter_mut()
                    .filter(|way| way.is_running())
                    .for_each(|way| way.status = Status::Success);
            }
            ended.extend(ways.extract_if(.., |way| !way.is_running()));
            if has_branched {
                ways = merge(ways);
            }
            if ways.is_empty() {
                break;
            }
        }
        ways.extend(merge(ended));
        ways
    }

    fn reads_status(self, command: &Command) -> bool {
        const NEAR_THE_START: usize = 32;
        let source = self.source(&command.range);
        source[..source.floor_char_boundary(NEAR_THE_START)].contains("$?")
    }

    /// Sets `$?`, if the status of a command is certain.
    fn keep_status(self, command: &Command, way: &mut Way) {
        let code = match way.status {
            Status::Success => 0,
            Status::Failure => way.returned.take().filter(|code| *code != 0).unwrap_or(1),
            _ => return,
        };
        way.set("?", self.computed(code.to_string(), &command.range));
    }

    /// Runs one command on ways that are all running.
    fn command(self, command: &Command, ways: Vec<Way>) -> Vec<Way> {
        if command.redirections.is_empty() || matches!(command.kind, Kind::Function { .. }) {
            return self.bare_command(command, ways);
        }
        each(ways, |way| self.redirected(command, way))
    }

    fn bare_command(self, command: &Command, mut ways: Vec<Way>) -> Vec<Way> {
        if ways.is_empty() {
            return ways;
        }
        let span = self.span(&command.range);
        let (mut ended, mut running) = (Vec::new(), Vec::with_capacity(ways.len()));
        for mut way in ways {
            if way.goes_on_to(span) { &mut running } else { &mut ended }.push(way);
        }
        ways = running;
        ways = match &command.kind {
            Kind::Simple(simple) => {
                let chosen = each(ways, |way| self.choose_outputs(simple, way));
                each(chosen, |way| self.simple(simple, &command.range, span, way))
            }
            Kind::Pipeline(commands) => each(ways, |way| self.pipeline(commands, way)),
            Kind::Not(negated) => self.negation(negated, ways),
            Kind::Chain(first, links) => self.chain(first, links, ways),
            Kind::Group(commands) => self.list(commands, ways),
            Kind::Subshell(commands) => {
                each(ways, |way| way.in_child_process(|way| self.list(commands, vec![way])))
            }
            Kind::If { arms, otherwise } => self.conditional(span, arms, otherwise, ways),
            Kind::Case { subject, arms } => self.case(span, subject, arms, ways),
            Kind::While { condition, body, until } => {
                each(ways, |way| self.while_loop(condition, body, *until, way))
            }
            Kind::For { variable, words, body } => {
                each(ways, |way| self.for_loop(variable, words.as_deref(), body, way))
            }
            Kind::Count(body) => self.counting_loop(command, body, ways),
            Kind::Function { name, body } => self.define(name, body, ways),
            Kind::Test(words) => each(ways, |way| self.test(words, true, way)),
            Kind::Arithmetic(expression) => {
                each(ways, |way| self.arithmetic_command(expression, way))
            }
        };
        if matches!(command.kind, Kind::While { .. } | Kind::For { .. } | Kind::Count(_)) {
            ways.iter_mut().for_each(|way| way.forget_arms_within(span));
        }
        ways.extend(ended);
        ways
    }

    fn source(self, range: &Range) -> &'a str {
        &self.script.text[range.clone()]
    }

    /// Where a part of the script is written. A value that was put into the script counts as
    /// standing where it was put.
    fn span(self, range: &Range) -> Span {
        let mut origins = self.script.text.pieces_in(range.clone()).map(|(_, origin)| origin);
        let Some(first) = origins.next() else { return self.script.origin.span };
        let Some(last) = origins.last() else { return first.span };
        let depth = first.hops().count().min(last.hops().count());
        let place = |origin: &Origin| origin.hops().nth(depth).map_or(origin.span, |hop| hop.span);
        let (start, end) = (place(&first), place(&last));
        if start.start <= end.start { start.cover(end) } else { start }
    }

    /// Text that the script computes at `range`.
    fn computed(self, text: impl Into<String>, range: &Range) -> Text {
        Text::new(text, Origin::user(self.span(range)))
    }

    fn unknown(self, range: &Range) -> Text {
        Text::unknown(self.span(range))
    }
}

fn each(ways: Vec<Way>, run: impl FnMut(Way) -> Vec<Way>) -> Vec<Way> {
    ways.into_iter().flat_map(run).collect()
}

fn with_status(mut way: Way, status: Status) -> Vec<Way> {
    way.status = status;
    vec![way]
}

/// Replaces the arguments, and drops what was assumed about the old ones.
fn set_arguments(way: &mut Way, arguments: Rc<[Text]>) {
    way.process.arguments = arguments;
    way.forget_assumptions_on_arguments();
}
