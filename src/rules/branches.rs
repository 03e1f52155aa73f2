//! Faults that would go away if the script took a second, independent branch as well.

use super::blame;
use crate::model::{Fact, Invocation};
use crate::source::{Flag, Stance};

pub fn could_mend(command: &Invocation, fact: &Fact) -> bool {
    if command.optional.is_empty() {
        return false;
    }
    let flags = match fact {
        Fact::Refusal(guard) | Fact::Warning(guard) => {
            blame::trace(guard.flags.iter().chain(&guard.enclosing))
        }
        Fact::Forced(forced) => return could_change(command, &blame::trace(&forced.because)),
        Fact::Breach(breach) => blame::trace(&breach.flags),
        Fact::UnknownName(_) | Fact::WrongValue(_) | Fact::Fault { .. } => return false,
    };
    // A value that is refused by itself is wrong whatever another branch gives.
    !matches!(&flags[..], [only] if only.origin.is_some()) && could_change(command, &flags)
}

/// Whether another branch may give one of the flags that are not simply on.
pub fn could_change(command: &Invocation, flags: &[Flag]) -> bool {
    flags.iter().any(|flag| flag.stance != Stance::On && command.may_get(&flag.name))
}
