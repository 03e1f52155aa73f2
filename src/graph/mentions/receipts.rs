//! The text that commands were seen to receive, and that is therefore no mention.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::ResolvedMention;
use super::case::Strength;
use super::vocabulary::has_prefix;
use crate::graph::ResolvedJob;
use crate::model::{Coverage, Limit, Medium, Mention, Opener, Resolved};
use crate::source::Span;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipts(BTreeMap<Span, Receiver>);

/// Whose command received a text. Of several, the last here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Receiver {
    /// Nothing says whose it is.
    #[default]
    Unknown,
    /// Its folders lead away from the tree.
    Other,
    /// It is known to be a certain project's, so the text needs no other judge.
    Known,
}

/// What decides whether a mention stands against the commands that received its text.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub span: Span,
    strength: Strength,
    /// A download nearby may point to another project, and in a script so may its prefix.
    may_be_others: bool,
}

impl Standing {
    pub(super) fn of(mention: &Mention, strength: Strength) -> Self {
        let may_be_others = mention.is_doubtful() || !mention.is_prose && has_prefix(&mention.name);
        Self { span: mention.span, strength, may_be_others }
    }
}

impl ResolvedMention {
    pub fn standing(&self) -> Standing {
        Standing::of(&self.mention, self.strength)
    }
}

impl Receipts {
    pub fn of(jobs: &[ResolvedJob]) -> Self {
        let (mut receipts, mut seen) = (Self::default(), FxHashSet::default());
        let commands = jobs.iter().flat_map(|job| &job.commands);
        commands
            .filter(|it| seen.insert(Arc::as_ptr(&it.resolution)))
            .for_each(|it| receipts.add(it));
        receipts
    }

    fn add(&mut self, Resolved { invocation, resolution, .. }: &Resolved) {
        let is_ownerless = |it: &Limit| matches!(it, Limit::Unjudged(_, Opener::OtherProject, _));
        let context = &invocation.context;
        let is_skipped = Coverage::of(&resolution.limits) == Coverage::Skipped;
        let is_guess = context.medium == Medium::Docs && context.directory_is_guess;
        // A toolchain reads names of its own, and a mention is judged without it.
        let has_toolchain = || {
            let words = invocation.words.iter().map(|word| word.as_str());
            let mut texts = words.chain(context.environment.keys().map(String::as_str));
            texts.any(|text| text.to_ascii_lowercase().contains("toolchain"))
        };
        let receiver = match () {
            () if context.expected_to_fail || resolution.limits.contains(&Limit::Related) => {
                Receiver::Known
            }
            () if is_skipped && is_guess && !context.has_other_projects() && !has_toolchain() => {
                Receiver::Unknown
            }
            () if is_skipped => Receiver::Other,
            () if resolution.limits.iter().any(is_ownerless) => Receiver::Unknown,
            () => Receiver::Known,
        };
        let pieces = invocation.words.iter().flat_map(|word| word.pieces());
        let written = pieces.filter(|(_, origin)| origin.is_users()).map(|(_, origin)| origin.span);
        let settings = resolution.options.values().flat_map(|state| &state.settings);
        for span in written.chain(settings.filter_map(|setting| setting.flag.span())) {
            self.note(span, receiver);
        }
    }

    fn note(&mut self, span: Span, receiver: Receiver) {
        let known = self.0.entry(span).or_default();
        *known = receiver.max(*known);
    }

    pub fn join(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        other.0.into_iter().for_each(|(span, it)| self.note(span, it));
    }

    /// Whether no command has the last word on a mention, once those of all files are known.
    pub fn leave_open(&self, Standing { span, strength, may_be_others }: Standing) -> bool {
        match self.verdict(span) {
            None => true,
            Some(Receiver::Unknown) => strength >= Strength::Named || !may_be_others,
            Some(Receiver::Other) => strength == Strength::Evident,
            Some(Receiver::Known) => false,
        }
    }

    pub(super) fn settle(&self, mention: &Mention) -> bool {
        self.verdict(mention.span) == Some(Receiver::Known)
    }

    pub(super) fn give_away(&self, mention: &Mention) -> bool {
        self.verdict(mention.span) == Some(Receiver::Other)
    }

    fn verdict(&self, mention: Span) -> Option<Receiver> {
        /// Words do not overlap, but the spans of their parts and flags do.
        const NEIGHBOURS: usize = 8;
        let end = Span { start: mention.end, end: 0, ..mention };
        let before = self.0.range(..end).rev().take(NEIGHBOURS);
        before.filter(|(span, _)| span.overlaps(mention)).map(|(_, it)| *it).max()
    }
}
