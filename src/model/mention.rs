//! Flags that are found by their look, with no command around them.

use serde::Deserialize;

use super::Tool;
use crate::source::{Span, Text};

/// What one file says to one tool.
#[derive(Debug)]
pub struct Page {
    pub tool: Tool,
    /// The files that stand for the projects which it may mean, the nearest first.
    pub projects: Vec<String>,
    /// Where there are none, the tools that build the project instead, each with its file.
    pub heirs: Vec<(Tool, String)>,
    /// It is a recipe whose source is this tree.
    pub is_own_recipe: bool,
    /// It is where a project tells how to build itself, such as the README at the root.
    pub is_main_manual: bool,
    /// It names the tool, or gives a switch one of the tool's values.
    pub is_for_tool: bool,
    /// By the table, list, paragraph or call that they stand in.
    pub groups: Vec<Vec<Mention>>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub shape: Shape,
    /// Without the start that the tool's flags share.
    pub name: Text,
    /// Unknown where it is a placeholder or is computed.
    pub value: Option<Text>,
    /// The word after a flag with no value, which may be that or mere prose.
    pub next_word: Option<Text>,
    /// From the start of the flag to the end of its name, or to that of a garbled word.
    pub span: Span,
    /// It is written for a reader, who may have another release of the tool.
    pub is_prose: bool,
    /// The text that leads up to it, or its sentence, names the tool.
    pub is_beside_tool: bool,
    /// It follows the tool's program, or is in a call.
    pub is_in_command: bool,
    /// It follows what the signs call a call of the tool, as a recipe has in place of the program.
    pub is_in_call: bool,
    pub whereabouts: Whereabouts,
}

/// Which project the text before a mention has its reader build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// This one: it has just been named, cloned or entered.
    Home,
    Untold,
    /// Perhaps another, since something is fetched nearby or an unknown folder is entered.
    Doubtful,
    /// Likely another, which the title of the section names.
    Away,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// As on a command line.
    Flag,
    /// A name that a call or a setting hands to the tool.
    Entry,
    /// A flag whose start is damaged.
    Garbled,
    /// A bare name that starts a row of a table or list, which may be one of other things.
    Row,
    /// A bare name that prose uses as an option.
    Name,
}

impl Shape {
    pub fn is_bare(self) -> bool {
        matches!(self, Self::Row | Self::Name)
    }
}

impl Mention {
    /// Whether it starts as a flag should, and is garbled after its name.
    pub fn is_garbled_flag(&self, tool: Tool) -> bool {
        let after_start = self.span.start + tool.look.start.len() as u32;
        self.shape == Shape::Garbled && self.name.span().is_some_and(|it| it.start == after_start)
    }

    pub fn is_doubtful(&self) -> bool {
        matches!(self.whereabouts, Whereabouts::Doubtful | Whereabouts::Away)
    }

    /// Whether it is a flag that its reader is told to give without a value.
    pub fn is_unassigned(&self) -> bool {
        self.shape == Shape::Garbled && self.name.span().is_some_and(|it| it.end == self.span.end)
    }

    /// As it is written, without its value.
    pub fn flag(&self, tool: Tool) -> String {
        let start = if self.shape == Shape::Flag { tool.look.start } else { "" };
        [start, &self.name].concat()
    }

    /// Whether it is given one of the values by which the tool's switches are turned.
    pub fn is_switch(&self, tool: Tool) -> bool {
        let is_given =
            |it: &&str| self.value.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(it));
        tool.switch_values.iter().any(is_given)
    }

    /// The named set of flags that it selects.
    pub fn config(&self, tool: Tool) -> Option<&str> {
        let option = tool.config_option?.strip_prefix(tool.look.start)?;
        self.value.as_ref().filter(|_| self.name.as_str() == option)?.known()
    }
}
