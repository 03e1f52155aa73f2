//! `if`, `case`, `&&`, `||` and `!`.

use super::Shell;
use crate::languages::texts::is_bare_value;
use crate::languages::ways::arms::with_setting;
use crate::languages::ways::way::Status;
use crate::languages::ways::{Arm, Claim, Split, Way, merge};
use crate::source::Span;
use crate::syntax::shell::{CaseArm, Command, Joiner, Kind, List, Word};

impl<'a> Shell<'a> {
    pub(super) fn conditional(
        self,
        whole: Span,
        arms: &[(List, List)],
        otherwise: &[Command],
        mut ways: Vec<Way>,
    ) -> Vec<Way> {
        let mut done = Vec::new();
        for (condition, body) in arms {
            let is_negated = matches!(condition.last(), Some(Command { kind: Kind::Not(_), .. }));
            let on_success = if is_negated { otherwise } else { body };
            let tested = if self.always_fails(on_success) {
                expecting_failure(ways, |ways| self.sequence(condition, true, ways))
            } else if self.always_fails(if is_negated { body } else { otherwise }) {
                self.sequence(condition, true, ways)
            } else {
                tolerating(ways, |ways| self.sequence(condition, true, ways))
            };
            let split = self.outcomes(condition.last(), tested, &mut done);
            done.extend(self.arm(Some(whole), body, split.yes));
            ways = merge(split.no);
        }
        done.extend(self.arm(Some(whole), otherwise, ways));
        done
    }

    pub(super) fn case(
        self,
        whole: Span,
        subject: &Word,
        arms: &[CaseArm],
        ways: Vec<Way>,
    ) -> Vec<Way> {
        let mut entering = vec![Vec::new(); arms.len()];
        let mut done = Vec::new();
        for mut way in ways {
            let operand = self.operand(subject, &mut way);
            let mut unmatched = vec![way];
            for (CaseArm { patterns, .. }, entering) in arms.iter().zip(&mut entering) {
                for pattern in patterns {
                    for way in std::mem::take(&mut unmatched) {
                        let split = self.matches(&operand, pattern, way);
                        entering.extend(split.yes);
                        unmatched.extend(split.no);
                    }
                }
            }
            for name in self.settled_by_arms(subject, arms) {
                unmatched.iter_mut().for_each(|way| way.forget(name));
            }
            done.extend(self.arm(None, &[], unmatched));
        }
        let mut falling = Vec::new();
        for (arm, mut ways) in arms.iter().zip(entering) {
            ways.append(&mut falling);
            ways = self.arm(Some(whole), &arm.body, merge(ways));
            falling.extend(ways.extract_if(.., |way| arm.falls_through && way.is_running()));
            done.extend(ways);
        }
        done.extend(falling);
        done
    }

    /// The variables that mean nothing unless an arm matches: what every arm of a `case` on the
    /// machine assigns, and what every arm of any other completes with the value of a flag.
    pub(super) fn settled_by_arms(self, subject: &Word, arms: &[CaseArm]) -> Vec<&'a str> {
        let is_machine =
            ["uname", "OSTYPE"].iter().any(|it| self.source(&subject.range).contains(it));
        let settles = |command: &Command| {
            let Kind::Simple(simple) = &command.kind else { return None };
            let assignment = simple.assignments.first()?;
            let value = self.source(&command.range).split_once('=')?.1;
            let counts = if assignment.append { is_bare_value(value) } else { is_machine };
            counts.then(|| self.source(&assignment.name))
        };
        let assigned =
            |arm: &CaseArm| -> Vec<&'a str> { arm.body.iter().filter_map(settles).collect() };
        let [first, others @ ..] = arms else { return Vec::new() };
        let mut names = assigned(first);
        names.retain(|name| {
            !others.is_empty() && others.iter().all(|arm| assigned(arm).contains(name))
        });
        names
    }

    pub(super) fn chain(
        self,
        first: &Command,
        links: &[(Joiner, Command)],
        ways: Vec<Way>,
    ) -> Vec<Way> {
        let is_tolerated = links.last().is_some_and(|(joiner, last)| {
            *joiner == Joiner::Or && !self.always_fails(std::slice::from_ref(last))
        });
        let mut ways = match links.first() {
            Some((Joiner::And, next)) if self.always_fails(std::slice::from_ref(next)) => {
                expecting_failure(ways, |ways| self.command(first, ways))
            }
            _ if is_tolerated => tolerating(ways, |ways| self.command(first, ways)),
            _ => self.command(first, ways),
        };
        let mut ended = Vec::new();
        let mut previous = first;
        let mut is_conditional = false;
        for (joiner, command) in links {
            let next = std::slice::from_ref(command);
            let is_likely = |way: &mut Way| way.status == Status::LikelySuccess;
            if *joiner == Joiner::And && !self.always_fails(next) {
                ways.iter_mut().for_each(|way| {
                    if is_likely(way) {
                        way.status = Status::Success
                    }
                });
            }
            is_conditional |= *joiner == Joiner::Or || self.is_question(previous);
            let aborted: Vec<_> = ways
                .extract_if(.., |way| *joiner == Joiner::And && way.status == Status::Aborted)
                .collect();
            let split = self.outcomes(Some(previous), ways, &mut ended);
            let (entering, skipping) = match joiner {
                Joiner::And => (split.yes, split.no),
                Joiner::Or => (split.no, split.yes),
            };
            ways = if is_conditional {
                self.arm(None, next, entering)
            } else {
                self.command(command, entering)
            };
            ways = merge(ways.into_iter().chain(skipping).chain(aborted).collect());
            previous = command;
        }
        ways.extend(ended);
        ways
    }

    pub(super) fn negation(self, negated: &Command, ways: Vec<Way>) -> Vec<Way> {
        let mut ended = Vec::new();
        let tested = self.command(negated, ways);
        let mut ways = self.outcomes(Some(negated), tested, &mut ended).negated().into_ways();
        ways.extend(ended);
        ways
    }

    /// Sorts ways by the status that `command` left them with. Those that ended go to `ended`.
    pub(super) fn outcomes(
        self,
        command: Option<&Command>,
        ways: Vec<Way>,
        ended: &mut Vec<Way>,
    ) -> Split {
        let question = command.map_or("", |command| self.source(&command.range));
        let mut split = Split::default();
        for way in ways {
            if !way.is_running() {
                ended.push(way);
                continue;
            }
            split.extend(match way.status {
                Status::Success => Split::decided(way, true),
                Status::Failure | Status::Aborted => Split::decided(way, false),
                Status::LikelySuccess => Split::undecided(way).negated(),
                Status::Unknown if question.contains('$') && question.contains(' ') => {
                    let mut split = Split::undecided(way);
                    split.yes.iter_mut().for_each(|way| way.note_test(question, None, true));
                    split.no.iter_mut().for_each(|way| way.note_test(question, None, false));
                    split
                }
                Status::Unknown => way.split(question, Claim::Holds(String::new())),
            });
        }
        split.yes.iter_mut().for_each(|way| way.status = Status::Success);
        split.no.iter_mut().for_each(|way| way.status = Status::Failure);
        split
    }

    /// Runs code that only some ways may reach, as one arm of `choice` or by itself.
    fn arm(self, choice: Option<Span>, commands: &[Command], mut ways: Vec<Way>) -> Vec<Way> {
        ways.iter_mut().for_each(|way| way.status = Status::Success);
        let (Some(first), Some(last)) = (commands.first(), commands.last()) else { return ways };
        let body = self.span(&(first.range.start..last.range.end));
        Arm { choice: choice.unwrap_or(body), body }.run(ways, |ways| self.list(commands, ways))
    }

    fn is_question(self, command: &Command) -> bool {
        let program = self.source(&command.range).split(' ').next();
        !matches!(command.kind, Kind::Simple(_))
            || matches!(program, Some("[" | "test" | "command"))
    }

    /// Whether the commands after one end the script if it succeeded, or its status is all that
    /// the script keeps of it.
    pub(super) fn checks_for_failure(self, command: &Command, later: &[Command]) -> bool {
        const FURTHEST: usize = 4;
        // `command || status=$?`, or `status=$?` next.
        let saver = match &command.kind {
            Kind::Chain(_, links) => links.last().map(|(_, last)| last),
            _ => later.first(),
        };
        match saver.and_then(|saver| self.source(&saver.range).strip_suffix("=$?")) {
            Some(name) => {
                let name = name.trim_start_matches("local ");
                self.source(&command.range).ends_with("/dev/null 2>&1")
                    || later.iter().take(FURTHEST).any(|next| self.fails_if_zero(name, next))
            }
            None => later.first().is_some_and(|next| self.fails_if_zero("?", next)),
        }
    }

    fn fails_if_zero(self, variable: &str, next: &Command) -> bool {
        let tests = |command: &Command, operators: [&str; 2]| {
            let words = self.source(&command.range).splitn(5, ' ');
            let words: Vec<_> = words.map(|word| word.trim_matches(['"', '$', '{', '}'])).collect();
            matches!(words[..], [_, tested, operator, "0", ..]
                if tested == variable && operators.contains(&operator))
        };
        let (succeeded, failed) = (["-eq", "=="], ["-ne", "!="]);
        match &next.kind {
            Kind::If { arms, otherwise } => arms.first().is_some_and(|(condition, body)| {
                condition.first().is_some_and(|test| {
                    (tests(test, succeeded) && self.always_fails(body))
                        || (tests(test, failed) && self.always_fails(otherwise))
                })
            }),
            Kind::Chain(test, links) => links.first().is_some_and(|(joiner, then)| {
                tests(test, if *joiner == Joiner::And { succeeded } else { failed })
                    && self.always_fails(std::slice::from_ref(then))
            }),
            Kind::Simple(_) | Kind::Test(_) => tests(next, failed),
            _ => false,
        }
    }

    fn always_fails(self, commands: &[Command]) -> bool {
        match commands.last().map(|last| &last.kind) {
            Some(Kind::Simple(simple)) => {
                let mut words = simple.words.iter().map(|word| self.source(&word.range));
                match (words.next(), words.next()) {
                    (Some("exit" | "return"), Some(code)) => {
                        code.parse().is_ok_and(|code: i32| code != 0)
                    }
                    (program, _) => program.is_some_and(|program| {
                        program == "false"
                            || program.split('_').any(|it| it == "die" || it == "fail")
                    }),
                }
            }
            Some(Kind::Group(commands) | Kind::Subshell(commands)) => self.always_fails(commands),
            Some(Kind::Chain(_, links)) => links.last().is_some_and(|(joiner, last)| {
                *joiner == Joiner::And && self.always_fails(std::slice::from_ref(last))
            }),
            _ => false,
        }
    }
}

pub(super) fn expecting_failure(
    ways: Vec<Way>,
    run: impl FnOnce(Vec<Way>) -> Vec<Way>,
) -> Vec<Way> {
    with_setting(ways, |way| &mut way.context.expected_to_fail, true, run)
}

fn tolerating(ways: Vec<Way>, run: impl FnOnce(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
    with_setting(ways, |way| &mut way.is_tolerant, true, run)
}

impl Split {
    /// The ways, each with its outcome as its status.
    pub(super) fn into_ways(mut self) -> Vec<Way> {
        self.yes.iter_mut().for_each(|way| way.status = Status::Success);
        self.no.iter_mut().for_each(|way| way.status = Status::Failure);
        self.yes.append(&mut self.no);
        self.yes
    }
}
