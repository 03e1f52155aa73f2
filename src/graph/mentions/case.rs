//! What speaks for one mention being a project's, and what against.

use serde::{Deserialize, Serialize};

use super::vocabulary::{Kinship, has_prefix};
use crate::model::{Mention, OptionSpec, Page, Shape, Whereabouts};
use crate::schema::mentions::SIGNS;
use crate::source::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    Likely,
    /// It has the project's prefix, which a sister project has too.
    Named,
    /// Its company outweighs a command that seems to be another project's.
    Evident,
}

/// Counts each name of a group or a page once.
#[derive(Clone, Copy, Default)]
pub struct Company {
    own: usize,
    /// Unknown, but with the project's prefix or a slip of its names.
    akin: usize,
    strangers: usize,
    /// Those of the strangers that are named in the project's style.
    styled: usize,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub page: &'a Page,
    pub mention: &'a Mention,
    pub kinship: Kinship,
    /// The project's or the tool's option of that name.
    pub option: Option<&'a OptionSpec>,
    pub group: Company,
    pub whole_page: Company,
}

impl Case<'_> {
    pub fn strength(self) -> Option<Strength> {
        let by_look = self.by_name_and_company();
        if by_look > Some(Strength::Likely) {
            return by_look;
        }
        let is_told = self.is_given() || self.is_advice();
        let is_likely =
            (by_look.is_some() || is_told) && !self.is_astray() || self.is_at_home_by_name();
        // A tool that has a sign for its calls has weighed the company of a command itself.
        // A project that builds on this one takes its options too, beside those with its own prefix.
        let is_evident = self.group.is_overwhelming()
            && !self.has_other_prefix()
            && !self.mention.is_doubtful()
            && !self.mention.is_in_call;
        is_likely.then_some(if is_evident { Strength::Evident } else { Strength::Likely })
    }

    fn by_name_and_company(self) -> Option<Strength> {
        let Self { page, mention, kinship, group, .. } = self;
        let Company { own, akin, strangers, .. } = group;
        let is_declared = self.option.is_some_and(|it| it.declared.is_some());
        let is_tools = self.option.is_some() && !is_declared;
        let is_distinct = page.tool.look.is_distinct();
        let is_likely = match (mention.shape, kinship) {
            _ if self.is_common_ground() || self.is_macro() => false,
            (Shape::Flag | Shape::Name, Kinship::Styled) if self.is_in_style() => true,
            // A compiler takes a name without a value.
            (Shape::Garbled, _) if mention.is_unassigned() => is_declared && mention.is_beside_tool,
            (Shape::Garbled, Kinship::Prefixed) if mention.is_garbled_flag(page.tool) => true,
            (Shape::Garbled, _) => kinship == Kinship::Own || self.option.is_some(),
            (Shape::Row, Kinship::Own) => own >= 2 && own >= strangers,
            (Shape::Row, Kinship::Slip | Kinship::Prefixed) => own >= 2 && own >= akin + strangers,
            (Shape::Row, Kinship::Stranger | Kinship::Styled) => own >= 3 * (akin + strangers),
            (Shape::Name, Kinship::Own | Kinship::Prefixed | Kinship::Slip) => true,
            (Shape::Row | Shape::Name, _) => false,
            (_, Kinship::Prefixed | Kinship::Slip) if self.may_be_sisters() => false,
            (_, Kinship::Prefixed) if mention.is_doubtful() => true,
            (_, Kinship::Prefixed) if own == 0 => return Some(Strength::Named),
            (_, Kinship::Prefixed) => return Some(Strength::Evident),
            (_, Kinship::Own | Kinship::Slip) if !is_distinct => {
                // Most programs join their words with dashes, and so may have much the same flag.
                let is_unmistakable =
                    mention.is_prose && mention.name.len() > 12 && !mention.name.contains('-');
                group.is_overwhelming()
                    || own + akin >= strangers && (mention.is_beside_tool || is_unmistakable)
            }
            (_, Kinship::Slip) if own > 0 && own >= strangers => return Some(Strength::Evident),
            (_, Kinship::Own | Kinship::Slip) => own + akin >= strangers || page.is_own_recipe,
            (_, Kinship::Common) if is_distinct => {
                is_tools || mention.value.is_some() && (group.is_own() || page.is_own_recipe)
            }
            (_, Kinship::Common) => is_tools && group.is_overwhelming(),
            (_, Kinship::Stranger) if !is_distinct && !self.is_marked() => own >= 3 * strangers,
            (_, Kinship::Stranger) if !is_distinct => {
                group.is_own() || self.is_only_stranger() && mention.is_beside_tool
            }
            (_, Kinship::Stranger | Kinship::Styled) if mention.value.is_none() => {
                group.is_overwhelming() && mention.is_prose
            }
            (_, Kinship::Stranger | Kinship::Styled) => {
                let is_for_tool = mention.is_beside_tool || self.is_switch() || own > 0;
                group.is_own() || page.is_own_recipe || self.is_only_stranger() && is_for_tool
            }
        };
        is_likely.then_some(Strength::Likely)
    }

    /// It stands in a call of the tool, with not many more strangers than own names.
    fn is_given(self) -> bool {
        let Company { own, akin, strangers, styled } = self.group;
        self.mention.is_in_call
            && self.kinship != Kinship::Common
            && (!self.mention.is_doubtful() || self.page.is_own_recipe)
            && strangers - styled <= own + akin + 1
    }

    /// A text tells how to build its own project, unless it has just fetched another. That speaks
    /// for a flag which has little company.
    fn is_advice(self) -> bool {
        let Self { page, mention, kinship, group, whole_page, .. } = self;
        let is_on_own_page = whole_page.own >= (3 * whole_page.strangers).max(2);
        let is_for_tool = if page.tool.look.is_distinct() {
            self.is_distinct_advice()
        } else {
            let is_backed = kinship == Kinship::Slip || page.is_own_recipe && group.own > 0;
            self.has_own_names()
                && kinship != Kinship::Common
                && (mention.is_prose || page.is_own_recipe)
                && (is_on_own_page || is_backed)
        };
        let outweighs_download =
            is_on_own_page && (mention.is_prose && mention.is_beside_tool || page.is_own_recipe);
        mention.shape == Shape::Flag
            && is_for_tool
            && group.strangers <= 1
            && group.akin < 3
            && (!mention.is_doubtful() || outweighs_download)
    }

    /// The same for a flag that few other programs take.
    fn is_distinct_advice(self) -> bool {
        let Self { page, mention, kinship, group, .. } = self;
        let names_other = match mention.is_prose {
            true => {
                pattern!("^[A-Za-z0-9]+_(?:(?:EN|DIS)ABLE|BUILD|USE|WITH)_").is_match(&mention.name)
            }
            false => self.has_other_prefix(),
        };
        let is_placed = page.is_main_manual || group.own > 0;
        let is_told = match self.is_switch() {
            true => mention.is_prose || is_placed,
            // A sentence that names the tool may still be about a compiler's macro.
            false => {
                is_placed
                    && mention.is_in_command
                    && mention.value.is_some()
                    && kinship != Kinship::Common
            }
        };
        let is_told = is_told && !(names_other && kinship == Kinship::Stranger);
        mention.is_beside_tool && (is_told || mention.is_prose && kinship == Kinship::Own)
    }

    /// The text has just named, cloned or entered the project, and gives the flag to its tool.
    fn is_at_home_by_name(self) -> bool {
        let Self { page, mention, kinship, group, .. } = self;
        let is_in_recipe =
            !mention.is_prose && page.tool.has_distinct_switches() && self.is_switch();
        mention.whereabouts == Whereabouts::Home
            && (mention.shape == Shape::Flag || mention.shape == Shape::Entry && is_in_recipe)
            && (mention.is_in_call || mention.is_beside_tool || is_in_recipe)
            && !(self.has_other_prefix() && mention.name.contains(char::is_uppercase))
            && (mention.value.is_some() || !page.tool.look.needs_value)
            && (kinship != Kinship::Common || self.is_switch())
            && group.strangers <= group.own + group.akin + 2
    }

    /// Manuals tell how to build many other things, and such a page has few of the project's names.
    fn is_astray(self) -> bool {
        let Company { own, akin, strangers, styled } = self.whole_page;
        let is_on_strange_page = self.mention.is_prose
            && !self.group.is_own()
            && !(self.page.is_main_manual && strangers <= 2)
            && own + akin + 2 * styled <= strangers;
        matches!(self.kinship, Kinship::Stranger | Kinship::Styled)
            && (is_on_strange_page || self.mention.whereabouts == Whereabouts::Away)
    }

    /// The only stranger of its group, on a page that is about the project.
    fn is_only_stranger(self) -> bool {
        let Self { page, mention, group, whole_page, .. } = self;
        group.strangers <= 1
            && !mention.is_doubtful()
            && (group.own > 0 || page.tool.look.needs_value == mention.name.contains('_'))
            && whole_page.own >= 2
            && whole_page.is_overwhelming()
    }

    fn is_in_style(self) -> bool {
        let Self { group, whole_page, .. } = self;
        self.is_switch()
            && !self.mention.is_doubtful()
            && group.strangers - group.styled <= group.own
            && whole_page.own > whole_page.strangers - whole_page.styled
    }

    /// Many projects have such names as `tests` and `enable-ssl`, and one fetches another.
    fn is_common_ground(self) -> bool {
        SIGNS.of(self.page.tool).call.is_given()
            && self.mention.is_doubtful()
            && !self.page.is_own_recipe
            && self.group.own < 3
            && (self.mention.name.len() < 16 || self.kinship == Kinship::Stranger)
    }

    /// In code it is a compiler's if the tool would refuse it, or if nothing in the file is the tool's.
    fn is_macro(self) -> bool {
        let Self { page, mention, group, .. } = self;
        page.tool.look.needs_value
            && mention.shape == Shape::Flag
            && !mention.is_prose
            && !mention.is_beside_tool
            && (mention.value.is_none() || !page.is_for_tool && group.own < 3)
    }

    /// A sister project shares the prefix.
    fn may_be_sisters(self) -> bool {
        self.group.akin >= 3
            && 2 * self.group.akin >= self.group.own
            && !self.page.is_own_recipe
            && !SIGNS.of(self.page.tool).call.is_given()
    }

    fn has_other_prefix(self) -> bool {
        self.kinship == Kinship::Stranger
            && self.page.tool.look.is_distinct()
            && has_prefix(&self.mention.name)
    }

    /// Whether the flag looks like this tool's more than like any program's.
    fn is_marked(self) -> bool {
        let tool = self.page.tool;
        tool.flag_mark.is_some_and(|it| self.mention.flag(tool).starts_with(it))
            || self.has_own_names()
    }

    /// Whether the tool's options are named in a way of their own, as `--enable-…` is.
    fn has_own_names(self) -> bool {
        SIGNS.of(self.page.tool).names.is_given()
    }

    fn is_switch(self) -> bool {
        self.mention.is_switch(self.page.tool)
    }
}

impl Company {
    pub fn of(kinships: impl Iterator<Item = Kinship>) -> Self {
        let mut company = Self::default();
        for kinship in kinships {
            match kinship {
                Kinship::Own => company.own += 1,
                Kinship::Prefixed | Kinship::Slip => company.akin += 1,
                Kinship::Stranger | Kinship::Styled => company.strangers += 1,
                Kinship::Common => {}
            }
            company.styled += usize::from(kinship == Kinship::Styled);
        }
        company
    }

    fn is_own(self) -> bool {
        self.own > 0 && self.own + self.akin > self.strangers
    }

    fn is_overwhelming(self) -> bool {
        self.own > 0 && self.own + self.akin >= (2 * self.strangers).max(2)
    }
}
