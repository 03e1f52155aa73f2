//! Faults that would go away if the script took a second, independent branch as well, or if it
//! did not take two that nobody is known to take together.

use super::blame;
use crate::model::{BadValue, Fact, Fault, Flaw, Invocation, Slip};
use crate::source::{Flag, Passage, Span, Stance};

pub fn could_mend(command: &Invocation, fact: &Fact) -> bool {
    if command.optional.is_empty() && !command.is_conjecture {
        return false;
    }
    let flags = match fact {
        Fact::Refusal(guard) | Fact::Warning(guard) => blame::trace(guard.all_flags()),
        Fact::Forced(forced) => {
            let because = blame::trace(&forced.because);
            let all = blame::trace(forced.because.iter().chain([&forced.flag]));
            return could_change(command, &because) || joins_arms(command, &all);
        }
        Fact::Breach(breach) => blame::trace(&breach.flags),
        // A supposed argument of a script comes without the value that its user would give.
        Fact::Fault(Fault { flaw: Flaw::Value(BadValue::Missing(_)), .. }) => {
            return command.is_conjecture;
        }
        // The path that follows is then taken for that value.
        Fact::Fault(Fault { flaw: Flaw::Malformed(Slip::Unassigned), subject, .. }) => {
            return command.is_conjecture && subject.contains(['.', '/']);
        }
        Fact::UnknownName(_) | Fact::WrongValue(_) | Fact::Fault(_) => return false,
    };
    // A value that is refused by itself is wrong whatever another branch gives.
    !matches!(&flags[..], [only] if only.origin.is_some())
        && (could_change(command, &flags) || joins_arms(command, &flags))
}

/// Whether the flags meet only by a conjecture: in arms of which neither holds the other.
fn joins_arms(command: &Invocation, flags: &[Flag]) -> bool {
    let arms_of = |flag: &Flag| -> Vec<Span> {
        let hops = flag.origin.iter().chain(&flag.value_origin).flat_map(|origin| origin.hops());
        hops.filter(|hop| hop.passage == Passage::Branch).map(|hop| hop.span).collect()
    };
    let each: Vec<_> = flags.iter().map(arms_of).collect();
    let arms = || each.iter().flatten().chain(&command.branch);
    let are_apart = |one: &Span, other: &Span| !one.contains(*other) && !other.contains(*one);
    command.is_conjecture
        && each.iter().any(|own| *own != each[0])
        && arms().any(|one| arms().any(|other| are_apart(one, other)))
}

/// Whether another branch may give one of the flags that are not simply on.
pub fn could_change(command: &Invocation, flags: &[Flag]) -> bool {
    // Whoever gives a script one argument may give the one that fills an empty variable too.
    let is_unfilled =
        |flag: &Flag| !command.optional.is_empty() && flag.value.as_deref() == Some("");
    let may_load_any = command.optional.iter().any(|word| word.starts_with("-C"));
    let may_change = |flag: &Flag| may_load_any || command.may_get(&flag.name) || is_unfilled(flag);
    flags.iter().any(|flag| flag.stance != Stance::On && may_change(flag))
}
