//! Bazel's own commands and flags, by release.
//!
//! The tables are TOML with one sorted line for each entry. Parsing one whole would take longer
//! than checking an rc file, so a line is parsed when its name is first asked for.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::bundled;
use crate::model::Version;

pub static CONFIGURATION: LazyLock<Configuration> =
    LazyLock::new(|| bundled(include_str!("../../schemas/bazel_configuration.toml")));

#[derive(Deserialize)]
pub struct Configuration {
    /// Major releases in order, each with the level of C++ that it brought.
    pub default_standards: Vec<(u32, u32)>,
    pub tool_signs: Vec<String>,
    pub analysed: Vec<String>,
    /// With the major release from which a flag no longer is.
    pub analysed_before: BTreeMap<String, u32>,
}

/// Oldest first.
pub fn tables() -> &'static [Table] {
    static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
        let table = |(version, text)| {
            Some(Table { version: Version::parse(version)?, text, sections: OnceLock::new() })
        };
        include!("../../schemas/bazel/tables.rs").into_iter().filter_map(table).collect()
    });
    &TABLES
}

pub struct Table {
    pub version: Version,
    text: &'static str,
    sections: OnceLock<Sections>,
}

/// Where an option may stand: before the command, or after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Startup,
    Command,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// The commands that have the flag without inheriting it, or `common` for all.
    pub commands: Vec<String>,
    #[serde(rename = "type")]
    pub value_type: ValueType,
    /// All the values of a choice, or the keywords that a number may be replaced by.
    pub choices: Vec<String>,
    pub min: Option<i64>,
    pub max: Option<i64>,
    pub not_empty: bool,
    /// A choice that also takes the forms of a boolean.
    pub negatable: bool,
    /// A variable may be given as `=NAME`.
    pub unsets: bool,
    pub repeat: Repetition,
    pub default: Option<String>,
    /// The flags that this one stands for.
    pub expansion: Vec<String>,
    /// The flags that this one sets besides itself.
    pub requires: Vec<String>,
    pub conflicts: Vec<String>,
    pub no_op: bool,
    pub deprecated: bool,
    /// What to type instead of a deprecated flag.
    pub successor: Option<String>,
    /// The entry is an old name of this flag, and holds nothing else.
    pub renamed: Option<String>,
    /// What the name means to other commands.
    pub others: Vec<Definition>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueType {
    #[default]
    Text,
    /// An expansion flag.
    None,
    Bool,
    Choice,
    /// Choices between commas, each of which `-` excludes.
    Choices,
    Integer,
    Number,
    /// Bytes, with a unit or none.
    Size,
    Duration,
    /// A duration, or a bare number.
    Seconds,
    /// An integer, or a keyword with a factor: `HOST_CPUS*.5`.
    Resource,
    /// One number of seconds, or one for each of the four test sizes.
    Timeouts,
    /// A count, after an optional `regex@`.
    Attempts,
    Assignment,
    /// `name=number`.
    Amount,
    /// `NAME` or `NAME=value`.
    Variable,
    Alias,
    Label,
    Regex,
    /// Regular expressions between commas, before an optional `@`.
    Filter,
    /// Choices between commas, after an optional `mnemonic=`.
    Strategies,
    Path,
    AbsolutePath,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repetition {
    #[default]
    LastWins,
    /// Every entry stays, and the last one of each key counts.
    Keyed,
    /// Every entry counts, and an equal one adds nothing.
    Entries,
    /// The entries are another program's arguments, which may repeat.
    Arguments,
    /// Entries of which `-name` beats `name` in either order.
    Features,
}

impl Table {
    /// The entry for a long name, with the table's own copy of that name.
    pub fn flag(&self, stage: Stage, name: &str) -> Option<(&'static str, &Definition)> {
        self.flags(stage).get(name)
    }

    pub fn flag_names(&self, stage: Stage) -> impl Iterator<Item = &'static str> {
        self.flags(stage).names()
    }

    /// The long name for a letter.
    pub fn long_name(&self, letter: &str) -> Option<&str> {
        self.sections().short.get(letter).map(|(_, name)| name.as_str())
    }

    pub fn letter(&self, name: &str) -> Option<&'static str> {
        self.sections().short.names().find(|letter| self.long_name(letter) == Some(name))
    }

    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.sections().parents.names()
    }

    /// The command and those that it inherits from, nearest first. Empty for no command.
    pub fn lineage(&self, command: &str) -> impl Iterator<Item = &'static str> {
        let parents = &self.sections().parents;
        std::iter::successors(parents.get(command), |(_, names)| parents.get(names.first()?))
            .map(|(name, _)| name)
    }

    fn flags(&self, stage: Stage) -> &Section<Definition> {
        match stage {
            Stage::Startup => &self.sections().startup,
            Stage::Command => &self.sections().flags,
        }
    }

    fn sections(&self) -> &Sections {
        self.sections.get_or_init(|| Sections {
            parents: Section::new(self.text, "\n[parents]"),
            short: Section::new(self.text, "\n[short]"),
            startup: Section::new(self.text, "\n[startup]"),
            flags: Section::new(self.text, "\n[flags]"),
        })
    }
}

struct Sections {
    parents: Section<Vec<String>>,
    short: Section<String>,
    startup: Section<Definition>,
    flags: Section<Definition>,
}

struct Section<Value> {
    entries: Vec<Entry<Value>>,
}

struct Entry<Value> {
    name: &'static str,
    text: &'static str,
    value: OnceLock<Option<Box<Value>>>,
}

impl<Value: DeserializeOwned> Section<Value> {
    fn new(table: &'static str, header: &str) -> Self {
        let start = memchr::memmem::find(table.as_bytes(), header.as_bytes());
        let body = start.map_or("", |start| &table[start + header.len()..]);
        let entries = body.lines().skip(1).map_while(|line| {
            let (name, text) = line.split_once(' ')?;
            let name = name.trim_matches('"');
            Some(Entry { name, text: text.strip_prefix("= ")?, value: OnceLock::new() })
        });
        Self { entries: entries.collect() }
    }

    fn get(&self, name: &str) -> Option<(&'static str, &Value)> {
        let position = self.entries.binary_search_by(|entry| entry.name.cmp(name)).ok()?;
        let entry = &self.entries[position];
        let parse = || Box::deserialize(toml::de::ValueDeserializer::parse(entry.text).ok()?).ok();
        Some((entry.name, entry.value.get_or_init(parse).as_deref()?))
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|entry| entry.name)
    }
}

#[cfg(test)]
mod tests {
    use super::{Stage, tables};

    #[test]
    fn lines_read_one_at_a_time_agree_with_the_whole_file() {
        assert!(tables().is_sorted_by_key(|table| &table.version));
        for table in tables() {
            let whole: toml::Table = table.text.parse().unwrap();
            for (title, stage) in [("startup", Stage::Startup), ("flags", Stage::Command)] {
                let names = whole[title].as_table().unwrap().keys();
                assert_eq!(names.len(), table.flag_names(stage).count());
                for name in names {
                    let (_, definition) = table.flag(stage, name).expect(name);
                    let renamed = definition.renamed.iter();
                    assert!(renamed.into_iter().all(|new| table.flag(stage, new).is_some()));
                }
            }
            assert_eq!(
                table.lineage("coverage").collect::<Vec<_>>(),
                ["coverage", "test", "build"]
            );
        }
    }
}
