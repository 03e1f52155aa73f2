//! `message`, and whom it blames.

use super::keyword;
use crate::languages::cmake::machine::{Causes, Enclosing, Flow, Machine, Reached, Word};
use crate::languages::cmake::{Cause, Guard, GuardKind, text};

/// A message with one of these may be about a flag that does nothing, or about its value.
const DISMISSIVE_WORDS: [&str; 15] = [
    "unknown",
    "invalid",
    "unrecogni",
    "unused",
    "instead",
    "deprecat",
    "obsolete",
    "ignor",
    "no effect",
    "no longer",
    "not used",
    "renamed",
    "removed",
    "replaced by",
    "superseded",
];
/// Further messages are dropped, except the fatal one.
const MAX_GUARDS: usize = 200;

impl Machine<'_> {
    pub(super) fn message(&mut self, words: &[Word]) -> Flow {
        if self.survey.is_some() {
            return Flow::Next;
        }
        let (kind, parts) = match keyword(words, 0) {
            "FATAL_ERROR" => (GuardKind::Fatal, &words[1..]),
            "SEND_ERROR" => (GuardKind::Error, &words[1..]),
            "WARNING" | "AUTHOR_WARNING" => (GuardKind::Warning, &words[1..]),
            "DEPRECATION" => (GuardKind::Deprecation, &words[1..]),
            "STATUS" | "NOTICE" => (GuardKind::Status, &words[1..]),
            "VERBOSE" | "DEBUG" | "TRACE" => return Flow::Next,
            _ => (GuardKind::Status, words),
        };
        let is_fatal = kind == GuardKind::Fatal;
        let matters = kind != GuardKind::Status
            || !self.conditions.is_empty() && parts.iter().any(is_dismissive);
        if matters {
            let message = self.concatenate(parts, "").to_string();
            self.reach(kind, message);
        }
        if is_fatal { Flow::Dead } else { Flow::Next }
    }

    pub(super) fn reach(&mut self, kind: GuardKind, message: String) {
        if !self.has_room_for_guards() {
            self.rule_out_memo();
        }
        if !self.has_waiting_ways()
            && (kind == GuardKind::Fatal
                || self.is_within(self.guards.len() + 1, MAX_GUARDS, "the limit of 200 messages"))
        {
            let conditions = self.conditions.clone();
            self.guards.push(Reached { kind, message, span: self.span, conditions });
        }
    }

    /// Code that keeps within this room meets no limit, wherever in the room it starts.
    pub fn has_room_for_guards(&self) -> bool {
        self.guards.len() < MAX_GUARDS / 2
    }

    pub fn take_guards(&mut self) -> Vec<Guard> {
        let reached = std::mem::take(&mut self.guards);
        let explain = |Reached { kind, message, span, conditions }| {
            let (causes, enclosing) = self.blame_conditions(&conditions);
            Guard { kind, message, span, causes, enclosing }
        };
        reached.into_iter().map(explain).collect()
    }

    /// The options behind the innermost condition that has any, and behind those around it.
    fn blame_conditions(&mut self, conditions: &[Enclosing]) -> (Vec<Cause>, Vec<Cause>) {
        // A variable that was set inside these conditions owes nothing more to them than the guard.
        let shared: Vec<Causes> = conditions.iter().map(|enclosing| enclosing.all).collect();
        let levels: Vec<Causes> = conditions
            .iter()
            .rev()
            .flat_map(|enclosing| [enclosing.own, enclosing.earlier])
            .collect();
        let mut levels = levels
            .into_iter()
            .map(|causes| self.list_causes(causes, &shared))
            .filter(|level| !level.is_empty());
        let causes = levels.next().unwrap_or_default();
        // A lone flag is refused for the sake of an option that is off around it. Other defaults
        // merely let the code run.
        let mut needs_partner = matches!(&causes[..], [only] if only.entry.is_some());
        let mut enclosing: Vec<Cause> = Vec::new();
        for level in levels {
            let before = enclosing.len();
            let is_partner = |cause: &Cause| {
                needs_partner && cause.default.as_deref().is_some_and(text::is_false)
            };
            for cause in level.iter().filter(|cause| cause.entry.is_some() || is_partner(cause)) {
                if causes.iter().chain(&enclosing).all(|known| known.name != cause.name) {
                    enclosing.push(cause.clone());
                }
            }
            needs_partner &=
                enclosing.len() == before && level.iter().all(|cause| cause.entry.is_some());
        }
        (causes, enclosing)
    }

    pub fn list_causes(&mut self, causes: Causes, left_out: &[Causes]) -> Vec<Cause> {
        let (listed, steps) = self.blame.list(causes, left_out, &self.request.cache);
        self.spend(steps);
        listed
    }
}

pub fn may_matter(words: &[Word]) -> bool {
    let mode = keyword(words, 0);
    // A helper may be handed the words of its warning.
    ["ERROR", "DEPRECATION", text::UNKNOWN_TEXT].iter().any(|end| mode.ends_with(end))
        || mode.ends_with("WARNING") && keyword(words, 1) == text::UNKNOWN_TEXT
        || words.iter().any(is_dismissive)
}

fn is_dismissive(part: &Word) -> bool {
    let part = part.to_ascii_lowercase();
    DISMISSIVE_WORDS.iter().any(|word| part.contains(word))
}
