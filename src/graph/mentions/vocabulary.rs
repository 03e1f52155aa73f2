//! The names by which a project is known, whichever tool it uses.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{
    Mention, OptionSpec, OptionType, Tool, family, may_be_within, package_of, successor, variant,
};
use crate::project::{Project, Table};
use crate::schema::mentions::SIGNS;
use crate::source::{FileId, path};
use crate::{hosts, tools};

#[derive(Default)]
pub struct Vocabulary {
    /// The file that stands for the project.
    pub file: String,
    /// The project's and the tool's, by each spelling without its start.
    options: FxHashMap<String, Arc<OptionSpec>>,
    /// What the project's code uses, declared or not.
    used: FxHashSet<Arc<str>>,
    /// The files in which it does so.
    code: FxHashSet<FileId>,
    /// In lower case: the first words that mark a name as the project's.
    prefixes: FxHashSet<String>,
    /// Some of its options have no capital.
    is_lower_case: bool,
    /// What an earlier revision declared.
    retired: FxHashSet<String>,
}

/// What a name says about whose it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    /// One of the project's names.
    Own,
    /// It has the project's prefix.
    Prefixed,
    /// It is a slip away from an option.
    Slip,
    /// It starts as many of the project's switches do, or is one of them in other words.
    Styled,
    /// Any project may be given it.
    Common,
    Stranger,
}

impl Vocabulary {
    pub fn of(project: &Project, tool: Tool, file: &str) -> Arc<Self> {
        static LEARNT: Table<(Tool, String), Vocabulary> = Table::new(|project, (tool, file)| {
            Vocabulary::learn(project, tool, file).unwrap_or_default()
        });
        LEARNT.get(project, &(tool, file.to_owned()))
    }

    fn learn(project: &Project, tool: Tool, file: &str) -> Option<Self> {
        let command = super::command(tool, file, None, project.sources.load(file).ok()?.span(0..0));
        let mut options = FxHashMap::default();
        for option in tools::available_options(project, &command) {
            let names = option.spellings.iter().filter_map(|it| it.strip_prefix(tool.look.start));
            options.extend(names.map(|name| (name.to_owned(), option.clone())));
        }
        let references = tools::references(project, file);
        let code = references.iter().map(|it| it.span.file).collect();
        let used: FxHashSet<_> = references.into_iter().map(|it| it.name).collect();

        /// Fewer switches may be those of a dependency.
        const SHARING: usize = 3;
        let mut switches: FxHashMap<String, usize> = FxHashMap::default();
        for (name, option) in options.iter().filter(|(_, option)| option.declared.is_some()) {
            let count = usize::from(option.option_type == OptionType::Bool);
            *switches.entry(prefix(name)).or_default() += count;
        }
        used.iter().for_each(|name| _ = switches.entry(prefix(name)).or_default());
        let is_own = |(prefix, count): &(String, usize)| {
            tool.look.is_distinct()
                && !SIGNS.words.generic_prefixes.has(prefix)
                && !tool.programs.contains(&prefix.as_str())
                && !prefix.is_empty()
                && (*count >= SHARING || hosts::is_own_name(project, prefix))
        };
        let prefixes = switches.into_iter().filter(is_own).map(|(prefix, _)| prefix).collect();
        let place = if tool.is_driver() { file } else { path::parent(file) };
        let retired = project.retired.iter().filter(|it| it.project == place);
        let retired = retired.map(|it| it.name.clone()).collect();
        let is_lower_case =
            options.iter().any(|(name, it)| it.declared.is_some() && !has_capital(name));
        Some(Self { file: file.to_owned(), options, used, code, prefixes, is_lower_case, retired })
    }

    /// As [`crate::model::Resolution::project`] has it.
    pub fn place(&self, tool: Tool) -> String {
        if tool.is_driver() { &self.file } else { path::parent(&self.file) }.to_owned()
    }

    pub fn is_learnt_from(&self, project: &Project, path: &str) -> bool {
        project.sources.loaded(path).is_some_and(|file| self.code.contains(&file.id))
    }

    /// Whether the name tells another project where this one is installed.
    pub fn is_found_by(&self, project: &Project, name: &str) -> bool {
        let is_own = |package| hosts::is_own_name(project, package) && !self.declares(name);
        package_of(name).is_some_and(|it| self.prefixes.contains(&it.to_ascii_lowercase()))
            || name.strip_prefix("with-").is_some_and(is_own)
    }

    pub fn has_retired(&self, name: &str) -> bool {
        self.retired.contains(name)
    }

    pub fn option(&self, name: &str) -> Option<&Arc<OptionSpec>> {
        self.options.get(name)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.option(name).is_some_and(|it| it.declared.is_some())
    }

    pub fn kinship(&self, tool: Tool, mention: &Mention) -> Kinship {
        let name = mention.name.as_str();
        let option = self.option(name).or_else(|| self.option(name.strip_prefix("no")?));
        if let Some(config) = mention.config(tool) {
            let Some(OptionType::Choice(all)) = option.map(|it| &it.option_type) else {
                return Kinship::Common;
            };
            return match () {
                () if all.iter().any(|it| it == config) => Kinship::Own,
                () if all.iter().any(|it| is_slip(config, it)) => Kinship::Slip,
                () => Kinship::Stranger,
            };
        }
        let is_known = option.is_some() || self.used.contains(name);
        // Other programs take `-Dname` too, and write it in lower case.
        let is_cased =
            is_known || mention.is_beside_tool || has_capital(name) || self.is_lower_case;
        let is_prefixed = is_cased && self.prefixes.contains(&prefix(name));
        let is_common = SIGNS.of(tool).common.is_match(name);
        // Prose names a family by its start. A name with dashes is often cut short by mistake.
        let is_family = || {
            let rests = self.options.keys().filter_map(|option| option.strip_prefix(name));
            let mut members = rests.filter(|rest| rest.starts_with(['_', '-']));
            members.nth(usize::from(name.contains('-'))).is_some()
        };
        let lacks_tools_name = || {
            let whole = format!("{}_{name}", tool.name.to_ascii_uppercase());
            name.contains('_') && self.options.contains_key(&whole)
        };
        match () {
            () if is_known && is_prefixed => Kinship::Own,
            () if self.has_retired(name) && is_prefixed => Kinship::Prefixed,
            () if self.has_retired(name) => Kinship::Own,
            () if !is_known && mention.value.is_none() && is_family() => Kinship::Common,
            // Prose also names what the build finds out and hands on.
            () if !is_known && mention.shape.is_bare() && is_common => Kinship::Common,
            () if is_prefixed => Kinship::Prefixed,
            () if !is_known && self.options.keys().any(|it| is_slip(name, it)) => Kinship::Slip,
            () if is_common => Kinship::Common,
            () if !is_known && mention.is_in_command && lacks_tools_name() => Kinship::Slip,
            () if !is_known && SIGNS.of(tool).names.is_given() && self.has_variant(name) => {
                Kinship::Slip
            }
            () if is_known => Kinship::Own,
            () if tool.look.is_distinct() && self.is_styled(name) => Kinship::Styled,
            () => Kinship::Stranger,
        }
    }

    /// The project's own option for the same thing.
    pub fn successor(&self, name: &str) -> Option<&str> {
        let declared = self.options.iter().filter(|(_, option)| option.declared.is_some());
        successor(name, &declared.map(|(name, _)| name.as_str()).collect::<Vec<_>>())
    }

    fn has_variant(&self, name: &str) -> bool {
        let declared = self.options.values().filter(|option| option.declared.is_some());
        let names: FxHashSet<_> = declared.map(|option| option.name.as_str()).collect();
        variant(name, &Vec::from_iter(names)).is_some()
    }

    fn is_styled(&self, name: &str) -> bool {
        let switches = self.options.iter().filter(|(_, option)| {
            option.declared.is_some() && option.option_type == OptionType::Bool
        });
        let switches: Vec<_> = switches.map(|(name, _)| name.as_str()).collect();
        family(name, &switches).is_some()
            || successor(name, &switches).or_else(|| self.successor(name)).is_some()
    }
}

/// Whether the name starts with a word that marks it as some project's.
pub fn has_prefix(name: &str) -> bool {
    name.contains('_') && !SIGNS.words.generic_prefixes.has(&prefix(name))
}

fn has_capital(name: &str) -> bool {
    name.contains(|it: char| it.is_ascii_uppercase())
}

/// The first word in lower case, or nothing if there is no second.
fn prefix(name: &str) -> String {
    name.split_once(['_', '-']).map_or("", |(first, _)| first).to_ascii_lowercase()
}

/// Whether two names are too alike to have been chosen apart.
fn is_slip(typed: &str, meant: &str) -> bool {
    const SHORTEST: usize = 7;
    let fold = |name: &str| name.to_ascii_lowercase().replace('-', "_");
    let edits = if typed.len() < 3 * SHORTEST { 1 } else { 2 };
    typed.len().max(meant.len()) >= SHORTEST
        && typed.len().abs_diff(meant.len()) <= edits
        && may_be_within(edits as u32, typed, meant)
        && strsim::osa_distance(&fold(typed), &fold(meant)) <= edits
}
