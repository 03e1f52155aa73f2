//! What the driver's own code says of the flags: refusals, warnings, and values that it overwrites.

use super::reading::Reading;
use crate::languages::python::argparse::{Nargs, Occurrence};
use crate::languages::python::{Assignment, Blame, Causes, Event, Failure, Notice, Root};
use crate::model::{BadValue, Fact, Fault, Forced, Guard, Related, Value, remark};
use crate::source::{Flag, Stance, path};

impl Reading<'_> {
    pub fn verdicts(&self) -> Vec<Fact> {
        let forced = self.forced();
        let mut warnings: Vec<Guard> = Vec::new();
        for (event, _) in self.outcome.events.iter().filter(|(_, certain)| *certain) {
            if let Event::Warned(notice) | Event::Deprecated(notice) = event {
                let is_deprecation = matches!(event, Event::Deprecated(_));
                warnings.push(Guard { is_deprecation, ..self.guard(notice) });
            }
        }
        let mut facts = Vec::new();
        match &self.outcome.failure {
            Some(Failure::Refusal(notice))
                if let Some(refused) = self.refused_leftovers(&notice.blame.flags) =>
            {
                facts.extend(refused)
            }
            Some(Failure::Refusal(notice)) => facts.push(Fact::Refusal(self.guard(notice))),
            Some(Failure::Crash(notice)) => facts.push(self.crash(notice)),
            Some(Failure::Usage | Failure::Other(_)) | None => {}
        }
        let is_named = |flag: &Flag, guard: &Guard| {
            guard.flags.iter().any(|named| named.origin == flag.origin)
        };
        let deprecates = |guard: &Guard| {
            guard.flags.iter().any(|flag| remark::deprecates(guard, flag, guard.flags.len() == 1))
        };
        for declared in self.declared_deprecations() {
            if !warnings.iter().any(|guard| {
                deprecates(guard) && declared.flags.iter().any(|flag| is_named(flag, guard))
            }) {
                warnings.push(declared);
            }
        }
        // One finding says enough about a flag.
        let (deprecated, others): (Vec<_>, Vec<_>) = warnings.into_iter().partition(deprecates);
        let forced: Vec<_> = forced
            .into_iter()
            .filter(|forced| !deprecated.iter().any(|guard| is_named(&forced.flag, guard)))
            .collect();
        let others = others
            .into_iter()
            .filter(|guard| !forced.iter().any(|forced| is_named(&forced.flag, guard)));
        facts.extend(deprecated.into_iter().chain(others).map(Fact::Warning));
        facts.extend(forced.into_iter().map(Fact::Forced));
        facts
    }

    pub fn guard(&self, Notice { blame, message }: &Notice) -> Guard {
        let Blame { flags, enclosing, span } = blame;
        Guard {
            flags: self.flags(flags),
            enclosing: self.flags(enclosing),
            message: path::display(message),
            is_deprecation: false,
            span: *span,
        }
    }

    /// A crash over one given flag is that flag's fault, whatever led to the line.
    fn crash(&self, notice: &Notice) -> Fact {
        let guard = self.guard(notice);
        match guard.flags.as_slice() {
            [only] if only.stance == Stance::Value => {
                Fact::Refusal(Guard { enclosing: Vec::new(), ..guard })
            }
            [only] if self.is_left_bare(&notice.blame.flags) && only.origin.is_some() => {
                let fault = Fault::in_flag(BadValue::Missing(1), only)
                    .because(format!("without one, {} crashes", self.owner));
                fault.with(Related::Refusal(guard.message.clone()), guard.span).into()
            }
            _ => Fact::Refusal(guard),
        }
    }

    fn is_left_bare(&self, causes: &Causes) -> bool {
        causes.iter().all(|cause| match cause.root {
            Root::Given(index) => self.outcome.occurrences[index].argument.nargs == Nargs::Optional,
            Root::Absent(_) | Root::Leftover(_) => false,
        })
    }

    /// From `deprecated=True`, or from the option's help.
    fn declared_deprecations(&self) -> impl Iterator<Item = Guard> {
        self.applied().filter_map(|(_, occurrence)| {
            let message = occurrence.argument.deprecation.clone()?;
            Some(Guard::deprecation(self.flag(occurrence), message, occurrence.argument.span?))
        })
    }

    fn forced(&self) -> Vec<Forced> {
        let applied: Vec<_> = self.applied().collect();
        let mut forced = Vec::new();
        for (index, (applied_one, occurrence)) in applied.iter().enumerate() {
            let dest = &occurrence.argument.dest;
            let is_last =
                applied[index + 1..].iter().all(|(_, later)| later.argument.dest != *dest);
            let Some(assignment) = self.last_assignment(dest).filter(|_| is_last) else { continue };
            let now = self
                .outcome
                .dests
                .iter()
                .find(|known| known.name == *dest)
                .map(|known| &known.value);
            let Some(now) = now.filter(|now| {
                ![*now, &applied_one.value].contains(&&Value::Unknown) && **now != applied_one.value
            }) else {
                continue;
            };
            forced.extend(self.overwritten(applied_one.occurrence, occurrence, assignment, now));
        }
        forced
    }

    /// The last change to a dest, if it certainly happens before any command has used the dest.
    fn last_assignment(&self, dest: &str) -> Option<&Assignment> {
        let events = &self.outcome.events;
        let position = events
            .iter()
            .rposition(|(event, _)| matches!(event, Event::Assigned(own) if &*own.dest == dest))?;
        match &events[position] {
            _ if events[..position].iter().any(|(event, _)| matches!(event, Event::Ran(..))) => {
                None
            }
            (Event::Assigned(assignment), true) => Some(assignment),
            _ => None,
        }
    }

    fn overwritten(
        &self,
        index: usize,
        occurrence: &Occurrence,
        assignment: &Assignment,
        now: &Value,
    ) -> Option<Forced> {
        let own = Root::Given(index);
        let conditions = assignment
            .blame
            .as_ref()
            .map_or(Causes::NONE, |blame| blame.flags.clone().and(&blame.enclosing));
        let because =
            assignment.causes.clone().and(&conditions).filtered(|cause| cause.root != own);
        // A driver that tidies a value, resets a switch once it has acted, or turns one option into others, has made use of it.
        let is_passed_on = self
            .outcome
            .dests
            .iter()
            .any(|dest| dest.name != assignment.dest && dest.causes.contains(&own));
        let is_switch =
            occurrence.values.is_empty() && matches!(now, Value::Bool(_) | Value::Unset);
        let is_capped =
            because.any_given() && matches!(now, Value::Text(text) if text.parse::<i64>().is_ok());
        let is_used_up = is_switch && assignment.follows_work && !because.any_given();
        let is_tidied = assignment.causes.contains(&own)
            || conditions.contains(&own) && (is_used_up || !is_switch && !is_capped);
        if is_tidied
            || is_passed_on
            || assignment.used.contains(&index)
            || occurrence.argument.accumulates()
        {
            return None;
        }
        let reason = match now {
            Value::Bool(false) | Value::Unset => "the driver turns it off".to_owned(),
            Value::Bool(true) => format!("the driver turns `{}` on", assignment.dest),
            Value::Text(text) => format!("the driver sets it to `{}`", path::display(text)),
            Value::List(_) | Value::Unknown => "the driver replaces its value".to_owned(),
        };
        Some(Forced {
            flag: self.flag(occurrence),
            reason,
            remedy: None,
            because: self.flags(&because),
            span: Some(assignment.span),
        })
    }
}
