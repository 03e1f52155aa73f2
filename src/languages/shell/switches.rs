//! Finds what a branch reads, if all that it does is to test and to assign.

use super::Shell;
use crate::languages::texts::names;
use crate::languages::ways::Way;
use crate::syntax::shell::{Assignment, Command, Kind, Operation, PartKind, Range, Value};

impl<'a> Shell<'a> {
    /// The names that it reads, without those of the variables that it only adds to.
    pub(super) fn read_by_switch(self, command: &Command, way: &Way) -> Option<Vec<&'a str>> {
        matches!(command.kind, Kind::If { .. } | Kind::Case { .. } | Kind::Chain(..))
            .then_some(())?;
        let source = self.source(&command.range);
        // These may read anything, and an unknown piece has no name.
        let is_open = ["$(", "`", "<(", "${!", "$?"].iter().any(|sign| source.contains(sign));
        (source.is_ascii() && !is_open).then_some(())?;
        let mut switch = Switch { shell: self, way, read: vec!["IFS"], matters: false };
        switch.command(command)?;
        switch.matters.then_some(switch.read)
    }
}

/// Its methods give `None` for code that does more.
struct Switch<'a, 'w> {
    shell: Shell<'a>,
    way: &'w Way,
    read: Vec<&'a str>,
    /// It assigns what may reach a build command, and so cannot be passed over.
    matters: bool,
}

impl Switch<'_, '_> {
    fn list(&mut self, commands: &[Command]) -> Option<()> {
        commands.iter().try_for_each(|command| self.command(command))
    }

    fn command(&mut self, command: &Command) -> Option<()> {
        command.redirections.is_empty().then_some(())?;
        match &command.kind {
            Kind::If { arms, otherwise } => {
                let lists = arms.iter().flat_map(|(condition, body)| [condition, body]);
                lists.chain([otherwise]).try_for_each(|commands| self.list(commands))?;
            }
            Kind::Case { subject, arms } => {
                let words = arms.iter().flat_map(|arm| &arm.patterns).chain([subject]);
                words.for_each(|word| self.mention(&word.range));
                self.read.extend(self.shell.settled_by_arms(subject, arms));
                arms.iter().try_for_each(|arm| self.list(&arm.body))?;
            }
            Kind::Chain(first, links) => {
                self.command(first)?;
                links.iter().try_for_each(|(_, link)| self.command(link))?;
            }
            Kind::Group(commands) => self.list(commands)?,
            Kind::Not(negated) => self.command(negated)?,
            Kind::Test(_) => self.mention(&command.range),
            Kind::Simple(simple) => {
                if let Some(program) = simple.words.first() {
                    let program = self.shell.source(&program.range);
                    (matches!(program, "[" | "test" | "echo" | ":" | "export")
                        && self.way.process.functions.get(program).is_none())
                    .then_some(())?;
                }
                simple.words.iter().for_each(|word| self.mention(&word.range));
                simple.assignments.iter().try_for_each(|assignment| self.assign(assignment))?;
            }
            _ => return None,
        }
        Some(())
    }

    fn assign(&mut self, assignment: &Assignment) -> Option<()> {
        assignment.index.is_none().then_some(())?;
        let name = self.shell.source(&assignment.name);
        self.matters |= !self.way.is_idle(name);
        let words = match &assignment.value {
            Value::Scalar(word) => std::slice::from_ref(word),
            Value::Array(words) => words,
        };
        let mut only_adds = assignment.append;
        for part in words.iter().flat_map(|word| &word.parts) {
            match &part.kind {
                PartKind::Literal => {}
                PartKind::Parameter(old)
                    if self.shell.source(&old.name) == name
                        && matches!(old.operation, Operation::Value)
                        && old
                            .index
                            .as_ref()
                            .is_none_or(|it| self.shell.source(&it.range) == "@") =>
                {
                    only_adds = true;
                }
                _ => self.mention(&part.range),
            }
        }
        self.read.extend((!only_adds).then_some(name));
        Some(())
    }

    fn mention(&mut self, range: &Range) {
        self.read.extend(names(self.shell.source(range)));
    }
}
