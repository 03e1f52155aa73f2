//! Nests a flat list of commands into blocks.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Argument, Branch, Builtin, Code, Command, Conditional, Definition, Statement};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Problem, ProblemKind, text};
use crate::source::{MAX_NESTING, Span};
use crate::syntax::cmake as syntax;

const CLOSERS: [&str; 8] =
    ["elseif", "else", "endif", "endforeach", "endwhile", "endblock", "endfunction", "endmacro"];

pub fn build(text: &str, span: &dyn Fn(Range<usize>) -> Span) -> Code {
    let (commands, error) = syntax::parse(text);
    let mut builder =
        Builder { text, span, commands: commands.into_iter(), problem: None, is_too_deep: false };
    if let Some(error) = error {
        builder.report(error.message.to_owned(), span(error.range));
    }
    let mut body = Vec::new();
    while let Some((closer, command)) = builder.fill(&mut body, 0) {
        builder.report(format!("`{closer}` has no block to close"), command.span);
    }
    let is_too_deep = builder.is_too_deep;
    Code { body, problem: builder.problem.filter(|_| !is_too_deep), is_too_deep }
}

struct Builder<'a> {
    text: &'a str,
    span: &'a dyn Fn(Range<usize>) -> Span,
    commands: std::vec::IntoIter<syntax::Command>,
    problem: Option<Problem>,
    is_too_deep: bool,
}

impl Builder<'_> {
    /// Adds statements up to the next command that closes a block, and returns that one.
    fn fill(&mut self, body: &mut Vec<Statement>, depth: usize) -> Option<(String, Command)> {
        self.is_too_deep |= depth > MAX_NESTING;
        while !self.is_too_deep {
            let written = self.commands.next()?;
            let name = self.text[written.name.clone()].to_ascii_lowercase();
            let builtin = Builtin::named(&name);
            let command = self.command(&written, builtin == Some(Builtin::Inert));
            body.push(match (builtin, name.as_str()) {
                (Some(builtin), _) => Statement::Builtin(builtin, command),
                (_, "if") => Statement::If(self.conditional(command, depth)),
                (_, "foreach" | "while" | "block" | "function" | "macro") => {
                    self.block(&name, command, depth)
                }
                (_, closer) if CLOSERS.contains(&closer) => return Some((name, command)),
                _ => Statement::Call(Name::new(name), command),
            });
        }
        None
    }

    /// An inert command keeps only the arguments that may read a variable.
    fn command(&self, written: &syntax::Command, is_inert: bool) -> Command {
        let arguments = written.arguments.iter().filter_map(|argument| {
            let text = &self.text[argument.range.clone()];
            (!is_inert || text.contains('$'))
                .then(|| Argument::new(text, argument.quoting, (self.span)(argument.range.clone())))
        });
        let span = (self.span)(written.range.clone());
        Command {
            arguments: arguments.collect(),
            span,
            is_costly: false.into(),
            failed_memos: 0.into(),
        }
    }

    fn block(&mut self, opener: &str, header: Command, depth: usize) -> Statement {
        let mut body = Vec::new();
        let closer = self.fill(&mut body, depth + 1);
        if closer.is_none_or(|(closer, _)| closer.strip_prefix("end") != Some(opener)) {
            self.report(format!("`{opener}` has no `end{opener}`"), header.span);
        }
        match opener {
            "foreach" => Statement::Foreach(header, body, OnceLock::new()),
            "while" => Statement::While(header, body),
            "block" => Statement::Block(header, body),
            _ => Statement::Define(Arc::new(Definition {
                is_macro: opener == "macro",
                header,
                body,
            })),
        }
    }

    fn conditional(&mut self, first: Command, depth: usize) -> Conditional {
        let span = first.span;
        let mut branches = Vec::new();
        let mut next = Some((first, false));
        while let Some((command, is_else)) = next.take() {
            let mut body = Vec::new();
            match self.fill(&mut body, depth + 1) {
                Some((closer, _)) if closer == "endif" => {}
                Some((closer, command)) if closer.starts_with("else") && !is_else => {
                    next = Some((command, closer == "else"));
                }
                _ => self.report("`if` has no `endif`".to_owned(), span),
            }
            branches.push(branch(command, is_else, body));
        }
        let only_prints = branches.iter().flat_map(|branch| &branch.body).all(only_prints);
        let sets = branches.iter().flat_map(|branch| &*branch.sets).map(|(name, _)| name.clone());
        let sets: Arc<[Name]> = sets.collect();
        let sets_builtin = sets.iter().any(|name| name.starts_with("CMAKE_"));
        Conditional { span, branches, sets, sets_builtin, only_prints }
    }

    fn report(&mut self, message: String, span: Span) {
        self.problem.get_or_insert(Problem { kind: ProblemKind::Syntax(message), span });
    }
}

fn branch(command: Command, is_else: bool, body: Vec<Statement>) -> Branch {
    /// Enough for blame, and a bound on what nested blocks copy.
    const MAX_SETS: usize = 256;
    let mut sets = Vec::new();
    for statement in &body {
        match statement {
            Statement::Builtin(Builtin::Set | Builtin::Unset, command) => {
                let value = command.arguments.get(1).map(Argument::literal);
                let may_be_true =
                    value.is_some_and(|value| value.is_none_or(|value| !text::is_false(value)));
                sets.extend(first_literal(command).map(|name| (name.clone(), may_be_true)));
            }
            Statement::Builtin(
                builtin @ (Builtin::List | Builtin::Math | Builtin::String),
                command,
            ) if *builtin == Builtin::Math || command.has("APPEND") => {
                sets.extend(
                    command
                        .arguments
                        .get(1)
                        .and_then(Argument::literal)
                        .map(|name| (name.clone(), true)),
                );
            }
            Statement::If(inner) => {
                sets.extend(inner.branches.iter().flat_map(|branch| branch.sets.iter().cloned()));
            }
            _ => {}
        }
        sets.truncate(MAX_SETS);
    }
    let (leaves, refuses) = match body.last() {
        Some(Statement::Builtin(Builtin::Return | Builtin::Break | Builtin::Continue, _)) => {
            (true, false)
        }
        Some(Statement::Builtin(Builtin::Message, command)) => {
            (false, first_literal(command).is_some_and(|mode| mode.ends_with("_ERROR")))
        }
        _ => (false, false),
    };
    let is_action = |statement: &Statement| match statement {
        Statement::Builtin(builtin, _) => {
            use Builtin::{Break, Continue, List, Math, Message, Return, Set, Unset};
            let sets = matches!(builtin, Set | Unset | List | Math | Builtin::String);
            !sets && !matches!(builtin, Builtin::Option | Message | Return | Break | Continue)
        }
        Statement::If(_) => false,
        _ => true,
    };
    let acts = body.iter().any(is_action);
    Branch { command, is_else, body, sets: sets.into(), acts, leaves, refuses }
}

fn first_literal(command: &Command) -> Option<&Name> {
    command.arguments.first()?.literal()
}

fn only_prints(statement: &Statement) -> bool {
    match statement {
        Statement::Builtin(builtin, _) => *builtin == Builtin::Message,
        Statement::If(conditional) => conditional.only_prints,
        _ => false,
    }
}
